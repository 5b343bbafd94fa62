import sys

from tutorials.criteria.executed_line_counter import count_lines


def test_count_lines_counts_iterations_and_restores_trace_function():
    def count_loop_lines(iteration_count):
        with count_lines() as counter:
            (lambda: [None for _ in range(iteration_count)])()
        return counter.line_count

    previous_trace = sys.gettrace()
    assert count_loop_lines(1100) - count_loop_lines(100) == 1000
    assert sys.gettrace() is previous_trace
