"""Time and memory limits for a forked game, which the kernel keeps."""

import sys

if sys.platform == "win32":
    raise ImportError("Windows has neither alarms nor resource limits.")

import faulthandler
import resource
import signal

from .limits import Handler


class KernelLimits:
    can_fork = True
    over_memory = False

    def install(self, ring: Handler, stack_file: int, memory_bytes: int) -> None:
        signal.signal(signal.SIGALRM, ring)
        # A dump in mid-instruction can crash the process, so it is made only as that is ended.
        signal.signal(signal.SIGUSR2, signal.SIG_DFL)
        faulthandler.register(signal.SIGUSR2, stack_file, all_threads=False, chain=True)
        signal.siginterrupt(signal.SIGALRM, True)
        self._before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or memory_bytes < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def ring_after(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds)

    def sample_every(self, seconds: float, sample: Handler) -> None:
        signal.signal(signal.SIGVTALRM, sample)
        signal.siginterrupt(signal.SIGVTALRM, False)
        signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, 0.005), max(seconds, 0.005))

    def lift_memory_limit(self) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, self._before)
