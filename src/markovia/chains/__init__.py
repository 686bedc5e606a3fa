"""Chains of any states: written down, fitted to sequences, and analysed."""
