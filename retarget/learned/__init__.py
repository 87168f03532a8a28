"""A small recurrent network that turns one camera's landmarks into joints, down, contacts and velocity.

`training/` makes its weights, and docs/model.md describes them.
"""
