package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// showProgress follows a session until stop is called with its last state. On a terminal it redraws
// a table, and in a pipe it prints a line for each change. With --json it prints nothing.
func (c *cli) showProgress(ctx context.Context, first view.Session) (stop func(last view.Session)) {
	if c.json {
		return func(view.Session) {}
	}
	ctx, cancel := context.WithCancel(ctx)
	views, done := make(chan view.Session), make(chan struct{})
	go func() {
		for version := uint64(0); ; {
			fleet, err := api.Watch.Call(ctx, c.client, api.WatchArgs{After: version})
			if err != nil {
				return // the wait for the result reports it
			}
			version = fleet.Version
			if i := slices.IndexFunc(fleet.Sessions, func(v view.Session) bool { return v.ID == first.ID }); i >= 0 {
				select {
				case views <- fleet.Sessions[i]:
				case <-ctx.Done():
				}
			}
		}
	}()
	var display interface {
		show(view.Session)
		end(view.Session)
	} = &progressLines{told: map[string]string{}}
	if isTerminal(os.Stdout) {
		display = &progressTable{}
	}
	fmt.Printf("Session %s started. `pimux` shows its panes.\n", first.ID)
	go func() {
		defer close(done)
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for session := first; ctx.Err() == nil; {
			display.show(session)
			select {
			case session = <-views:
			case <-tick.C:
			case <-ctx.Done():
			}
		}
	}()
	return func(last view.Session) {
		cancel()
		<-done
		display.end(last)
	}
}

type progressLines struct {
	told   map[string]string
	warned bool
}

func (p *progressLines) show(v view.Session) {
	low := v.Spent >= sessions.WarnShare && v.Status == graph.Running
	if low && !p.warned {
		fmt.Println(v.Headline())
	}
	p.warned = low
	for i := range v.Tasks {
		t := &v.Tasks[i]
		line := fmt.Sprintf("%s: %s", t.ID, t.Status)
		if doing := v.Doing(t); doing != "" && (t.Status != graph.Running || !t.Progress.RetryAt.IsZero()) {
			line += " · " + oneLine(doing, 200)
		}
		if next := v.Remedy(t); next != "" {
			line += "\n    " + next
		}
		news := line
		if t.Status == graph.Waiting { // what it waits for changes with every task that ends
			news = string(t.Status)
		}
		if p.told[t.ID] != news {
			p.told[t.ID] = news
			fmt.Println(line)
		}
	}
}

func (p *progressLines) end(v view.Session) {
	p.show(v)
	fmt.Println()
}

type progressTable struct{ rows int }

func (p *progressTable) show(v view.Session) {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width < 2 || height < 4 {
		width, height = 80, 24
	}
	// What does not fit is what is least alive.
	tasks, nameWidth := slices.Clone(v.Tasks), 0
	if len(tasks) > height-3 {
		active := slices.DeleteFunc(tasks, func(t view.Task) bool { return !t.Status.Active() })
		tasks = active[:min(len(active), height-3)]
	}
	for _, t := range tasks {
		nameWidth = max(nameWidth, cells.Width(t.ID))
	}
	lines := []string{v.Headline()}
	for i := range tasks {
		t := &tasks[i]
		lines = append(lines, fmt.Sprintf(" %s %s%s  %-11s %6s  %s", cells.Glyph(string(t.Status)), t.ID, strings.Repeat(" ", nameWidth-cells.Width(t.ID)),
			cells.Word(string(t.Status)), cells.Elapsed(t.Elapsed(time.Now())), oneLine(v.Doing(t), width)))
	}
	if i := slices.IndexFunc(tasks, func(t view.Task) bool { return v.Remedy(&t) != "" }); i >= 0 {
		lines = append(lines, v.Remedy(&tasks[i]))
	}
	var frame strings.Builder
	for _, line := range lines {
		frame.WriteString(cells.Truncate(line, width-1) + "\n")
	}
	p.draw(frame.String())
}

func (p *progressTable) end(view.Session) { p.draw("") }

func (p *progressTable) draw(frame string) {
	fmt.Print("\r" + strings.Repeat("\x1b[A", p.rows) + "\x1b[J" + frame)
	p.rows = strings.Count(frame, "\n")
}

// announceNeeds tells somebody who waits for a session, on standard error, when it waits for them.
func announceNeeds(ctx context.Context, remote *client.Client, prefix string) {
	told := map[string]string{}
	for version := uint64(0); ; {
		fleet, err := api.Watch.Call(ctx, remote, api.WatchArgs{After: version})
		if err != nil {
			return // the wait reports it
		}
		version = fleet.Version
		for _, v := range fleet.Sessions {
			for _, t := range v.Tasks {
				if strings.HasPrefix(v.ID, prefix) && t.Status == graph.NeedsInput && told[t.ID] != t.Reason {
					told[t.ID] = t.Reason
					fmt.Fprintf(os.Stderr, "pimux: %s needs you: %s\n", t.ID, oneLine(t.Reason, 400))
				}
			}
		}
	}
}
