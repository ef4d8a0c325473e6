"""The two processes that mark a hand-in, and what passes between them.

| Module | Job |
|---|---|
| `examiner` | The trusted process. It runs the master's checks and hidden tests |
| `student_process`, `shell` | The confined process. It runs the student's cells in IPython |
| `calls` | How each asks the other for a value, or calls its functions |
| `plain_data` | The only form in which anything leaves the student's process |

Both processes load these modules, so they import nothing else of the grader, which is slow to load.
"""
