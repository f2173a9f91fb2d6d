package ui

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/flow"
	"pimux/ui/widget"
)

func (a *app) runCommand(c *api.Command, args any) {
	a.stoppingServer = a.stoppingServer || c == api.ServerStop.Command
	background(a, func() (any, error) {
		result := reflect.New(c.Result)
		err := a.server.Call(a.ctx, c.Name, args, result.Interface())
		return result.Elem().Interface(), err
	}, func(result any, err error) {
		switch {
		case err == nil:
			a.present(c, result)
		case api.CodeOf(err) == api.CodeConfirm && setFlag(args, "Yes"):
			a.confirm(widget.Confirm{Title: c.Name, Text: err.Error()}, func() { a.runCommand(c, args) })
		default:
			a.warn("%v", err)
		}
	})
}

// runLocal runs a command that needs no server, and shows what it prints. Closing the pager ends it.
func (a *app) runLocal(c *api.Command, words []string) {
	if c == api.Demo.Command {
		a.confirm(widget.Confirm{Title: "Leave for the demo?", Text: "You detach, and the agents here go on."}, func() { a.quit(ErrDemo) })
		return
	}
	ctx, cancel := context.WithCancel(a.ctx)
	p := &pager{title: c.Name, closed: cancel}
	p.window.Show(a.hanging("Running…", a.th.Dim))
	a.push(p)
	background(a, func() (string, error) { return a.local(ctx, append(strings.Fields(c.Name), words...)) }, func(output string, err error) {
		if output = strings.Trim(output, "\n"); err != nil {
			p.title, output = c.Name+" failed", cmp.Or(output, err.Error())
		}
		p.source = output
		p.window.Show(a.hanging(cmp.Or(output, "Done."), a.th.Text))
	})
}

// present shows a command's result in the CLI's words, unless the screen has a better way.
func (a *app) present(c *api.Command, result any) {
	text := strings.TrimSpace(api.Describe(result))
	page := func(parts ...flow.Text) {
		p := &pager{title: c.Name, source: text}
		p.window.Show(flow.Join(parts...))
		a.push(p)
	}
	switch r := result.(type) {
	case api.Pane:
		return
	case api.Merging:
		if a.followMerge(r) {
			return
		}
	case api.Changes:
		s := sessions.View{ID: r.ID, Team: r.ID}
		if team := a.roster.find(teamID(s.ID)); team != nil {
			s = *team.session
		}
		a.showDiff(s, r.Member)
		return
	case api.Preview:
		page(a.graph(&r.View), flow.One(blankRow), a.hanging(text, a.th.Text))
		return
	case api.Listing:
		if len(r) > 0 {
			var parts []flow.Text
			for i := range r {
				parts = append(parts, a.report(&r[i]), flow.One(blankRow))
			}
			page(parts...)
			return
		}
	case api.Outcome:
		if c == api.Result.Command {
			page(a.report(&r.View))
			return
		}
		text = fmt.Sprintf("%s: the team %s is %s", c.Name, r.Team, r.Status)
	case sessions.View:
		text = fmt.Sprintf("%s: the team %s is %s", c.Name, r.Team, r.Status)
	case api.FeedPage:
		text = cmp.Or(text, "Nothing has happened yet.")
	case api.None:
		text = c.Name + ": done"
	default:
		text = cmp.Or(text, c.Name+": done")
	}
	if strings.Contains(text, "\n") || cells.Width(text) > 2*a.statusRow().W {
		page(a.hanging(text, a.th.Text))
	} else {
		a.inform("%s", text)
	}
}
