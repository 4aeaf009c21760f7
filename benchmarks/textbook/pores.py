"""The distance from each pore cell to the rock, from NumPy's file to another, with edt."""

import os
import sys

import edt
import numpy as np

np.save(sys.argv[2], edt.edt(np.load(sys.argv[1])["im"], parallel=os.cpu_count()))
