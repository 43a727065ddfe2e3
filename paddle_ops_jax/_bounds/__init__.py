"""Bounds checks: the policy, the check records, their messages, and how a failure is reported."""
