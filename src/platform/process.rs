//! Control of child processes, beyond what the standard library offers. Each function does nothing on a system
//! that lacks the means.

pub use linux::{cpu_time, set_parent_death_signal};
pub use unix::{kill_group, new_process_group, set_nonblocking};

#[cfg(unix)]
mod unix {
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;
    use std::process::{ChildStdin, Command};

    /// Puts the process, and whatever it starts, in a process group whose id is its own.
    pub fn new_process_group(command: &mut Command) {
        command.process_group(0);
    }

    pub fn kill_group(group: u32) {
        // SAFETY: `killpg` takes two integers and touches no memory.
        unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
    }

    /// Makes a write to a full pipe fail instead of waiting.
    pub fn set_nonblocking(input: &ChildStdin) {
        // SAFETY: the descriptor is open for as long as `input` is borrowed, and `F_SETFL` takes only an integer.
        unsafe { libc::fcntl(input.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
    }
}

#[cfg(not(unix))]
mod unix {
    use std::process::{ChildStdin, Command};

    pub fn new_process_group(_: &mut Command) {}

    pub fn kill_group(_: u32) {}

    pub fn set_nonblocking(_: &ChildStdin) {}
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::process::CommandExt;
    use std::process::{self, Command};
    use std::time::Duration;
    use std::{fs, io};

    /// Has the system kill the process when the thread that starts it ends.
    pub fn set_parent_death_signal(command: &mut Command) {
        let parent = process::id() as libc::pid_t;
        // SAFETY: between fork and exec the closure makes two plain system calls, and neither allocates nor locks.
        unsafe {
            command.pre_exec(move || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                if libc::getppid() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
            });
        }
    }

    /// The CPU time of a process and whatever it has started.
    pub fn cpu_time(process: u32) -> Option<Duration> {
        let mut clock = 0;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: each call writes only to the local that it is given.
        let known = unsafe {
            libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) == 0
                && libc::clock_gettime(clock, &mut time) == 0
        };
        let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children")).unwrap_or_default();
        let theirs: Duration = children.split_whitespace().filter_map(|child| cpu_time(child.parse().ok()?)).sum();
        known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32) + theirs)
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use std::process::Command;
    use std::time::Duration;

    pub fn set_parent_death_signal(_: &mut Command) {}

    pub fn cpu_time(_: u32) -> Option<Duration> {
        None
    }
}
