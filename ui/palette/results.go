package palette

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/diff"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// run runs a command on a source's server, and shows its result.
func (p *Palette) run(source *fleet.Source, c *api.Command, args any) {
	if c == api.ServerStop.Command {
		p.StoppedServer = true
	}
	p.Env.Background(source.Context(), func() func() {
		result := reflect.New(c.Result)
		err := source.Server().Call(source.Context(), c.Name, args, result.Interface())
		return func() {
			switch {
			case err == nil:
				p.present(source, c, result.Elem().Interface())
			case api.CodeOf(err) == api.CodeConfirm && canSwitchOn(args, "Yes"):
				dialog.Ask(p.Env, dialog.Question{Title: c.Name, Text: err.Error()}, func() {
					switchOn(args, "Yes")
					p.run(source, c, args)
				})
			default:
				p.Env.Notice.Warn("%v", err)
			}
		}
	})
}

// runLocal runs a command that needs no server, and shows what it prints. Closing the pager ends it.
func (p *Palette) runLocal(source *fleet.Source, c *api.Command, words []string) {
	env := p.Env
	if c == api.Demo.Command {
		dialog.Ask(env, dialog.Question{Title: "Leave for the demo?", Text: "You detach, and the agents here go on."}, p.Demo)
		return
	}
	ctx, cancel := context.WithCancel(source.Context())
	pager := dialog.OpenPager(env, c.Name, "", vlist.Plain(env, "Running…", env.Theme.Dim))
	pager.Closed = cancel
	env.Background(ctx, func() func() {
		output, err := p.Local(ctx, append(strings.Fields(c.Name), words...))
		output = strings.Trim(output, "\n")
		return func() {
			if err != nil {
				pager.Title += " failed"
				output = cmp.Or(output, err.Error())
			}
			pager.Source = output
			pager.List.Show(vlist.Plain(env, cmp.Or(output, "Done."), env.Theme.Text))
		}
	})
}

// present shows a command's result in the CLI's words, unless the screen has a better way.
func (p *Palette) present(source *fleet.Source, c *api.Command, result any) {
	env, text := p.Env, strings.TrimSpace(api.Describe(result))
	page := func(parts ...vlist.Text) { dialog.OpenPager(env, c.Name, text, vlist.Join(parts...)) }
	state := func(s view.Session) string { return fmt.Sprintf("%s: the team %s is %s", c.Name, s.Team, s.Status) }
	switch r := result.(type) {
	case api.Pane:
		return
	case api.Merging:
		if p.resolveConflict(source, r) {
			return
		}
	case api.Changes:
		diff.Open(env, source, cmp.Or(source.Session(r.ID), &view.Session{ID: r.ID, Team: r.ID}), r.Member, r.Preview && !r.Running && r.Member == "")
		return
	case api.Preview:
		page(describe.Graph(env, &r.Session), vlist.Gap(), vlist.Plain(env, text, env.Theme.Text))
		return
	case api.Listing:
		if len(r) > 0 {
			var parts []vlist.Text
			for i := range r {
				parts = append(parts, describe.Report(env, &r[i]), vlist.Gap())
			}
			page(parts...)
			return
		}
	case api.Outcome:
		if c == api.Result.Command {
			page(describe.Report(env, &r.Session))
			return
		}
		text = state(r.Session)
	case view.Session:
		text = state(r)
	case api.FeedPage:
		text = cmp.Or(text, "Nothing has happened yet.")
	case api.None:
		text = c.Name + ": done"
	default:
		text = cmp.Or(text, c.Name+": done")
	}
	if strings.Contains(text, "\n") || cells.Width(text) > 2*env.Stack.StatusRow().W {
		page(vlist.Plain(env, text, env.Theme.Text))
	} else {
		env.Notice.Inform("%s", text)
	}
}
