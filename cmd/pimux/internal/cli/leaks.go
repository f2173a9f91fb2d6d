package cli

import (
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// logLeaksOnSignal has SIGUSR1 write the stacks of the goroutines that can never wake to standard
// error, which is a server's log. Finding them takes a garbage collection, so it is done only when asked.
func logLeaksOnSignal() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			_ = pprof.Lookup("goroutineleak").WriteTo(os.Stderr, 1) // there is no other place to report to
		}
	}()
}
