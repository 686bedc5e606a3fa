"""Markov chains over any states: made from tables or from sequences, and then analysed.

Start at `chain.py`.
"""
