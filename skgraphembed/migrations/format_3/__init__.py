"""From format 3 to format 4, with a file for each group of estimators."""
