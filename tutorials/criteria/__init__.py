"""The checks that an answer must pass, with a module for each topic of exercises/.

A check takes the learner's function and raises a CheckError if the function behaves incorrectly.
"""
