"""The methods that COLA and RAHNet are compared with."""
