"""The part of a package from benchmarks/pack that runs on the machine with the GPU.

It uses only the standard library of Python 3.9, except for PyTorch in peer.py.
"""
