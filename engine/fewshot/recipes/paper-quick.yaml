# The paper's model in an eighth of its steps, with four times the tasks a step and the rate. For studies on a CPU.
extends: paper
tasks: 80
epochs: 10
learning_rate: 0.002
