#!/usr/bin/env python3
"""A pass-rate table of NumPy's bit generators: on the terminal, and as LaTeX for a paper."""

import bitassay
import numpy as np

kinds = (np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SFC64)
comparison = bitassay.compare({kind.__name__: kind(1) for kind in kinds}, sequences=100)
print(comparison)
print(comparison.render(".tex"))
