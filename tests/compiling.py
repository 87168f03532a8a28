"""Compiles all of the solver, or finds it compiled. The result stays on disk for other processes."""

from hanim_live.compiling import compile_solver

if __name__ == "__main__":
    compile_solver(hands_and_face=True, whole_take=True)
