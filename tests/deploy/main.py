#!/usr/bin/env python3
"""Runs the tests of this directory, from the root of the runfiles."""

import unittest

unittest.main(module=None, argv=["deploy_test", "discover", "-v", "tests/deploy", "*_test.py"])
