"""Conversations and questions with SQL."""
