"""Encrypting and decrypting files, in formats that other tools speak."""
