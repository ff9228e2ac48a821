"""From format 2 to format 3, with a file for each group of estimators."""
