// Command bench measures pimux side by side with the tools it replaces. `make bench` installs those and runs it;
// arguments choose benchmarks by name. docs/performance.md gives each one's method.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
)

type benchmark struct {
	name    string
	summary string
	measure func(*run)
}

var benchmarks = []benchmark{
	{"handoff", "from one task's last reply to the next task's first request, against pi-subagents", handoff},
	{"message", "from sending a message to an idle lead's model request, against sendMessage inside Pi", message},
	{"workflow", "the default workflow from start to end, against the model's own time", workflow},
	{"scheduler", "the rules' time for 10,000 tasks, against 1,000", scheduler},
	{"transcript", "time and memory to show a 50 MB transcript, against pi --session", openTranscript},
	{"search", "a search through 1 GB of transcripts, against ripgrep", search},
	{"listing", "a list of 1,000 sessions, against cat", listing},
	{"commands", "every command and tool on 1, 10 and 100 times the usual input", commands},
	{"output", "CPU and clock time for a pane's output, against tmux and zellij", output},
	{"echo", "from a key to its echo, idle and among floods, against tmux and zellij", echo},
	{"memory", "16 panes with full scrollback, against tmux and zellij", memory},
	{"idle", "bytes and wake-ups with 64 idle panes", idle},
	{"status", "pimux status, against tmux ls", status},
}

func main() {
	chosen := benchmarks
	if names := os.Args[1:]; len(names) > 0 {
		chosen = nil
		for _, name := range names {
			i := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == name })
			if i < 0 {
				usage(name)
				os.Exit(2)
			}
			chosen = append(chosen, benchmarks[i])
		}
	}

	var rows []row
	failed, details := false, ""
	for _, b := range chosen {
		fmt.Fprintf(os.Stderr, "%s: %s\n", b.name, b.summary)
		r := &run{}
		r.do(b.measure)
		rows, failed, details = append(rows, r.rows...), failed || r.Failed(), details+r.details
	}
	fmt.Printf("\n%s/%s, %d cores\n\n%s\n%s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), table(rows), details)
	if failed || slices.ContainsFunc(rows, row.missed) {
		os.Exit(1)
	}
}

func usage(unknown string) {
	fmt.Fprintf(os.Stderr, "There is no benchmark %q. Choose from:\n", unknown)
	for _, b := range benchmarks {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", b.name, b.summary)
	}
}
