"""A Django project of one model, with the stock admin."""
