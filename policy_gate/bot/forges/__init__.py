"""A module for each forge. Its name is the value of `--forge`."""

import pkgutil

NAMES = sorted(module.name for module in pkgutil.iter_modules(__path__))
