"""Answering a user: conversations, each answer's confidence and wording, and the demo's page."""
