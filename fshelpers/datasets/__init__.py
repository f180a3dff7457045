"""The papers' tables, users' files, and generators that return their truth."""
