package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/ui/cells"
	"pimux/ui/describe"
)

func (c *cli) sessions(ctx context.Context, _ api.None) error {
	debug.SetGCPercent(400) // nearly all that a listing allocates is still in use at its end
	live, err := c.live(ctx)
	if err != nil {
		return err
	}
	views, err := c.store().Heads(live)
	if err != nil {
		return err
	}
	if c.json {
		return c.printHeads(views)
	}
	if len(views) == 0 {
		fmt.Println("There are no team sessions. `pimux run GOAL` starts one.")
		if from, ok := c.store().Orphaned(); ok {
			fmt.Printf("This is a copy of a project that is no longer in %s. `pimux trust` gives it that one's sessions.\n", printable(from))
		}
		return nil
	}
	out, now := bufio.NewWriter(os.Stdout), time.Now()
	const row = "%-8s  %-15s  %-14s  %-8s  %4s  %7s  %s\n"
	fmt.Fprintf(out, row, "ID", "STATE", "TEAM", "OWNER", "AGE", "COST", "GOAL")
	for _, v := range views {
		state, about := string(v.Status), v.Goal
		switch {
		case v.Problem != "":
			state, about = "damaged", v.Problem
		case v.Untrusted:
			state = "untrusted"
		case v.Imported != "":
			state = "imported"
		case v.Foreign:
			about = sessions.ErrForeign.Error()
		case v.Closed != "":
			state = string(v.Closed)
		}
		// The start of a Pi session's id is a time, so its end tells owners apart better.
		fmt.Fprintf(out, row, printable(v.ID), state, oneLine(v.Team, 14), printable(v.Owner[max(0, len(v.Owner)-8):]),
			cells.Age(now.Sub(v.Updated)), describe.Cost(v.Usage), oneLine(about, 100))
	}
	return out.Flush()
}

// printHeads passes the stored JSON on, since decoding and encoding it would take most of the time.
func (c *cli) printHeads(heads []*store.Head) (err error) {
	out := []byte{'['}
	for i, h := range heads {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = h.AppendJSON(out); err != nil {
			return err
		}
	}
	out = append(out, "]\n"...)
	if isTerminal(os.Stdout) {
		return c.print(json.RawMessage(out))
	}
	_, err = os.Stdout.Write(out)
	return err
}
