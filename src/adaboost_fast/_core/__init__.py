"""The compiled core: table -> sorted columns -> boosting loop -> nodes -> sums."""
