package browser

import (
	"fmt"
	"slices"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/themes"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

func usage(th *themes.Theme, u sessions.Usage) cells.Line {
	if u.Tokens == 0 {
		return nil
	}
	return cells.Line{cells.S(cells.Tokens(int(u.Tokens))+" tokens · "+cells.Cost(u.Cost), th.Dim)}
}

// paragraph wraps a text to at most some lines, each after an indent.
func paragraph(text cells.Span, indent string, width, most int) []cells.Line {
	if text.Text == "" {
		return nil
	}
	text.Text = sessions.Clip(text.Text, 4*width*(most+1)+1)
	lines := cells.Line{text}.Wrap(width - len(indent))
	if len(lines) > most {
		lines = lines[:most]
		lines[most-1] = append(lines[most-1], cells.S(" …", text.Style))
	}
	for i := range lines {
		lines[i] = slices.Insert(lines[i], 0, cells.S(indent, text.Style))
	}
	return lines
}

// describe is the preview of a session.
func describe(th *themes.Theme, v *sessions.View, width int, now time.Time) []cells.Line {
	if width <= 0 {
		return nil
	}
	lines := paragraph(cells.S(v.Goal, th.Title), "", width, 4)
	lines = append(lines, paragraph(cells.S(v.Problem, th.Error), "", width, 4)...)
	facts := "started " + reader.Clock(v.Created)
	switch {
	case v.Imported != "":
		facts += " · imported, so it can only be read"
	case v.Foreign:
		facts = "Another tool wrote this folder. Its conversations can be read, and it is never changed."
	case v.Dir == "":
		facts += " · not saved"
	case v.Closed != "":
		facts += " · " + string(v.Closed)
	case v.Ephemeral:
		facts += " · ephemeral"
	}
	if v.Owner != "" {
		facts += "\nowner " + v.Owner
	}
	lines = append(append(lines, paragraph(cells.S(facts, th.Dim), "", width, 3)...), nil)
	const most = 100 // more than fit
	for i := range v.Tasks[:min(len(v.Tasks), most)] {
		lines = append(lines, describeTask(th, v, &v.Tasks[i], width, now)...)
	}
	if len(v.Tasks) == 0 {
		for _, m := range v.Members {
			lines = append(lines, cells.Line{cells.S("● ", th.Dim), cells.S(m.Name, th.Text)})
		}
	}
	return lines
}

func describeTask(th *themes.Theme, v *sessions.View, t *sessions.TaskView, width int, now time.Time) []cells.Line {
	status := string(t.Status)
	name := cells.Line{cells.S(cells.Glyph(status)+" ", th.Status(status)), cells.S(t.ID, th.Text)}
	var elapsed string
	if len(t.Runs) > 0 {
		elapsed = cells.Elapsed(t.Elapsed(now))
	}
	state := cells.Line{cells.S(cells.Word(status), th.Status(status)), cells.S(fmt.Sprintf(" %5s", elapsed), th.Dim)}
	doing := cells.S(v.Doing(t), th.Dim)
	if t.Status == graph.Failed {
		doing.Style = th.Error
	}
	lines := []cells.Line{cells.Spread(name, state, width)}
	if t.Warning != "" {
		lines = append(lines, paragraph(cells.S("warning: "+t.Warning, th.Warning), "  ", width, 2)...)
	}
	return append(lines, paragraph(doing, "  ", width, 3)...)
}
