package api

import (
	"fmt"
	"strings"

	"pimux/sessions/view"
)

// The commands that try an installation, and the server itself.
var (
	Demo = define[None, view.Session](Command{
		Name: "demo", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Watch a real team on a scratch repository, with a scripted model and no account",
	})
	Doctor = define[DoctorArgs, Checks](Command{
		Name: "doctor", Group: GroupSetup, Who: Anyone, Local: true,
		Summary: "Check Pi, Node, git, models, the terminal, the config and the teams",
	})
	ServerRun = define[None, None](Command{
		Name: "server run", Group: GroupSetup, Who: Person, Local: true,
		Summary: "Run the server in the foreground; other commands start it when needed",
	})
)

// DoctorArgs are the arguments of Doctor.
type DoctorArgs struct {
	Smoke bool `json:"smoke,omitempty" cli:"--smoke" jsonschema:"also have your Pi do a task, with a scripted model and at no cost"`
}

// A Check is one finding of Doctor.
type Check struct {
	Name string `json:"name"`
	// Status is "ok", "warning" or "failed".
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// Checks are the result of Doctor.
type Checks []Check

func (c Checks) String() string {
	var lines []string
	for _, check := range c {
		detail := strings.ReplaceAll(check.Detail, "\n", "\n"+strings.Repeat(" ", 19))
		lines = append(lines, fmt.Sprintf("%-8s %-9s %s", check.Status, check.Name, detail))
	}
	return strings.Join(lines, "\n")
}
