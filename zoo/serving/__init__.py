"""Answering a user: conversations, and each answer's confidence."""
