package api

import (
	"fmt"
	"io"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/schedule"
)

// The commands for runs at given times.
var (
	ScheduleAdd = define[ScheduleArgs, Schedules](Command{
		Name: "schedule add", Group: GroupTeams, Who: Anyone, Tool: "team:schedule",
		Summary: "Run a goal at given times, while the server is up", Guide: "run later or repeatedly",
	})
	ScheduleList = define[None, Schedules](Command{
		Name: "schedule list", Group: GroupTeams, Who: Anyone, Tool: "team:scheduled",
		Summary: "List the schedules with their next run", Guide: "list schedules",
	})
	SchedulePause = define[ScheduleID, Schedules](Command{
		Name: "schedule pause", Group: GroupTeams, Who: Anyone, Tool: "team:schedule.pause",
		Summary: "Start no more runs until it is resumed", Guide: "pause one",
	})
	ScheduleResume = define[ScheduleID, Schedules](Command{
		Name: "schedule resume", Group: GroupTeams, Who: Person,
		Summary: "Let a paused schedule run again",
	})
	ScheduleRemove = define[ScheduleID, Schedules](Command{
		Name: "schedule remove", Group: GroupTeams, Who: Person,
		Summary: "Remove a schedule; its sessions stay", Confirm: "Remove this schedule?",
	})
)

// ScheduleArgs are the arguments of ScheduleAdd.
type ScheduleArgs struct {
	RunArgs
	Cron    string   `json:"cron,omitempty" cli:"--cron" jsonschema:"five cron fields, such as \"0 3 * * mon-fri\""`
	Every   JSONText `json:"interval,omitempty" cli:"--every" jsonschema:"an interval, such as 2h"`
	At      JSONText `json:"once,omitempty" cli:"--at" jsonschema:"one time: +10m, 18:30 or \"2027-03-01 09:00\""`
	Zone    string   `json:"zone,omitempty" cli:"--zone" tool:"option" jsonschema:"a time zone such as UTC (default: the server's)"`
	CatchUp bool     `json:"catch_up,omitempty" cli:"--catch-up" tool:"option" jsonschema:"run once for what was missed while the server was down"`
}

// complete refuses a length of time without its unit. A tool's is in milliseconds, as in pi-crew, but
// whoever types --every 3600 does not mean a run every 3.6 seconds.
func (a *ScheduleArgs) complete(io.Reader) error {
	for _, span := range []string{"+" + strings.TrimSpace(string(a.Every)), strings.TrimSpace(string(a.At))} {
		if number, ok := strings.CutPrefix(span, "+"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			return notA(number, "a length of time with its unit, such as 30m, 2h or 1d")
		}
	}
	return nil
}

// ScheduleID names a schedule by its id or a unique prefix.
type ScheduleID struct {
	ID string `json:"jobId" cli:"SCHEDULE"`
}

// Schedules are those that a command listed or changed.
type Schedules []schedule.Schedule

func (all Schedules) String() string {
	if len(all) == 0 {
		return "There are no schedules."
	}
	var b strings.Builder
	for _, s := range all {
		next := "next " + s.Next.Local().Format(time.DateTime+" MST")
		if s.Need() != "" {
			next = fmt.Sprintf("needs you: paused after %d failures in a row", s.Failures)
		} else if s.Paused {
			next = "paused"
		} else if s.Next.IsZero() {
			next = "over"
		}
		fmt.Fprintf(&b, "%s  %s · %s · up to $%.2f a run · %d runs, %d missed\n    %s\n",
			s.ID, s.When, next, s.Cost, s.Runs, s.Missed, sessions.Clip(sessions.OneLine(s.Goal), 100))
		if s.Last != "" {
			fmt.Fprintf(&b, "    last: %s\n", s.Last)
		}
	}
	return strings.TrimSpace(b.String())
}
