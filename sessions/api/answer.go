package api

import (
	"fmt"
	"strings"

	"pimux/sessions"
	"pimux/sessions/view"
)

// Answer is Describe for a model, which pays for every byte on each later turn. A text past
// sessions.MaxAnswer keeps what matters most, and names the command that prints the rest.
func (c *Command) Answer(result any) string {
	text := Describe(result)
	if len(text) <= view.MaxAnswer {
		return text
	}
	switch r := result.(type) {
	case view.Session:
		text = abridge(r, "status", func(v view.Session) any { return v })
	case Outcome:
		text = abridge(r.Session, "result", func(v view.Session) any { r.Session = v; return r })
	case Digest:
		text = abridge(r.Session, "summary", func(v view.Session) any { return Digest{v} })
	case Listing:
		parts := make([]string, len(r))
		for i, v := range r {
			parts[i] = abridge(v, "status", func(v view.Session) any { return Listing{v} })
		}
		text = strings.Join(parts, "\n\n")
	}
	if c.Group == "" {
		return sessions.CutMiddle(text, view.MaxAnswer, "")
	}
	return sessions.CutMiddle(text, view.MaxAnswer, fmt.Sprintf("; `pimux %s` in a shell prints them", c.Name))
}

// abridge shortens a result that describes a session. as makes that result.
func abridge(v view.Session, command string, as func(view.Session) any) string {
	rest := fmt.Sprintf("`pimux %s %s` in a shell prints everything.", command, v.ID)
	return v.Abridge(view.MaxAnswer, rest, func(v *view.Session) string { return Describe(as(*v)) })
}
