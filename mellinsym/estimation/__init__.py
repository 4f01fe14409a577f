"""Estimators that run on data."""
