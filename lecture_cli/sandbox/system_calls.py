"""The system calls that a confined process may make.

Landlock guards what is in files. It leaves open, on some kernels or on all, sockets, signals, and
a file's mode and dates. So a call works only if it is listed here, and a later kernel's new calls
open no new way out.
"""

import errno
import fcntl
import os
import socket
import termios
from collections.abc import Iterator

from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

# These reach only the process itself, its children, or paths that Landlock guards.
HARMLESS = """
read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate fadvise64
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getdents getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat
rename renameat renameat2 link linkat symlink symlinkat
brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom shutdown getsockname getpeername getsockopt
fork vfork execve exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq
futex sched_yield sched_getaffinity getcpu restart_syscall
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
alarm pause getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
time times getrusage getrlimit sysinfo uname getrandom
getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid
""".split()  # noqa: SIM905
# These succeed and do nothing, since honest code such as `shutil.copy` makes them in passing.
# With no way to leave its process group, all that a program starts can be killed at one stroke.
IGNORED = "chmod", "fchmod", "fchmodat", "utime", "utimes", "utimensat", "setsid", "setpgid"
REFUSED = {"socket": errno.EACCES, "listxattr": errno.ENOTSUP, "llistxattr": errno.ENOTSUP}

NEW_NAMESPACES = 0x7E020000  # all the CLONE_NEW flags
PR_SET_NAME, PR_GET_NAME = 15, 16


def restrict() -> None:
    # "No such call" makes the C library try an older one, as it does for clone3.
    calls = SyscallFilter(ERRNO(errno.ENOSYS))
    for name in HARMLESS:
        calls.add_rule(ALLOW, name)
    for name, *conditions in _with_conditions():
        calls.add_rule(ALLOW, name, *conditions)
    for name, error in (dict.fromkeys(IGNORED, 0) | REFUSED).items():
        calls.add_rule(ERRNO(error), name)
    calls.load()


def _with_conditions() -> Iterator[tuple]:
    yield "clone", Arg(0, MASKED_EQ, NEW_NAMESPACES, 0)
    yield "kill", Arg(0, EQ, os.getpid())
    yield "tgkill", Arg(0, EQ, os.getpid())
    yield "prlimit64", Arg(0, EQ, 0)
    # asyncio needs a pair. Unlike a pair for datagrams, this kind can reach no other address.
    yield "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    # Before Linux 6.2, Landlock lets a file be emptied by opening it to read, with O_TRUNC.
    for name, flags in ("open", 1), ("openat", 2):
        yield name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR)
    # Other commands can signal another process, or change a file that is only open to read.
    for name in "DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK":
        yield "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{name}"))
    for name in "TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX":
        yield "ioctl", Arg(1, EQ, getattr(termios, name))
    for option in PR_SET_NAME, PR_GET_NAME:
        yield "prctl", Arg(0, EQ, option)
