extends: graphsage
sampling: oversample
