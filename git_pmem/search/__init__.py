"""Ranking text against a query. Pure, and with no index that could go stale."""
