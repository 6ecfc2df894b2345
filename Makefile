PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The two slow checks below each build an environment of their own, of several gigabytes.
LOWEST_VENV ?= .venv-lowest
CUDA_VENV ?= .venv-cuda
LOWEST_TESTS ?= --ignore tests/browser

.PHONY: run test lint settings pictures checkpoints test-lowest test-zero-gpu

run: $(VENV)/.installed
	GRAPHSHOT_OPEN_BROWSER=1 $(BIN)/python app.py

# One process for each core, so each gets one thread. A file's tests share its servers and models.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 \
		$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

settings: $(VENV)/.installed
	$(BIN)/python docs/settings.py

pictures: $(VENV)/.installed-dev
	PYTHONPATH=. $(BIN)/python docs/pictures.py

checkpoints: $(VENV)/.installed
	$(BIN)/python checkpoints/build.py

# The tests, with each package of requirements.txt at the oldest version that it allows.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST_VENV)
	$(LOWEST_VENV)/bin/pip install uv pytest hypothesis
	$(LOWEST_VENV)/bin/uv pip install --python $(LOWEST_VENV) --resolution lowest-direct -r requirements.txt
	$(LOWEST_VENV)/bin/pytest $(LOWEST_TESTS)

# The server on a CUDA build of torch and the real `spaces`. It needs Linux and a C compiler, but no GPU.
test-zero-gpu:
	$(PYTHON) -m venv $(CUDA_VENV)
	$(CUDA_VENV)/bin/pip install -r requirements.txt spaces pytest hypothesis
	$(CUDA_VENV)/bin/pytest tests/integration/zero_gpu.py

$(VENV)/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -e .
	touch $@

$(VENV)/.installed-dev: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -e ".[dev]"
	touch $@ $(VENV)/.installed
