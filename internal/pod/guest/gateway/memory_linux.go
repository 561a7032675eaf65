package gateway

import "golang.org/x/sys/unix"

// hideMemory keeps the user's other processes in this container from tracing this one.
func hideMemory() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
