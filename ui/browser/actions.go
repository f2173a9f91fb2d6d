package browser

import (
	"fmt"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/cells"
	"pimux/ui/dialog"
)

// act runs an action on a whole session, and reports whether it is one.
func act(b *Browser, action string, v *view.Session) bool {
	session := api.SessionArgs{Session: v.ID}
	ask := func(verb, consequence string, yes func()) {
		if changeable(b, action, v) {
			text := sessions.Clip(v.Team+": "+v.Goal, 200) + "\n\n" + consequence
			dialog.Ask(b.env, dialog.Question{Title: verb + " " + v.ID + "?", Text: text, Verb: action}, yes)
		}
	}
	switch action {
	case "stats":
		b.push(newStatsView(b, []string{v.ID}, b.pop))
	case "open":
		if changeable(b, action, v) {
			call(b, api.Open.Name, session, "opened "+v.ID, func(err error) {
				if err == nil {
					b.leave()
				}
			})
		}
	case "resume":
		ask("Resume", "Every task that did not finish goes on, and spends tokens again.", func() {
			call(b, api.Resume.Name, session, "resumed "+v.ID, nil)
		})
	case "archive":
		ask("Archive", "Its processes stop. It can still be read, but not continued or resumed.", func() {
			call(b, api.Close.Name, api.CloseArgs{SessionArgs: session, Mode: api.ModeArchive}, "archived "+v.ID, nil)
		})
	case "delete":
		ask("Delete", "Its processes stop, and its conversations are removed for good.", func() {
			call(b, api.Close.Name, api.CloseArgs{SessionArgs: session, Mode: api.ModeDelete, Yes: true}, "deleted "+v.ID, func(err error) {
				if members, ok := b.top().(*memberList); ok && err == nil && members.id == v.ID {
					b.pop()
				}
			})
		})
	default:
		return false
	}
	return true
}

// changeable saves a person from typing or confirming what the server is sure to refuse.
func changeable(b *Browser, action string, v *view.Session) bool {
	if v.Imported != "" {
		b.fail(fmt.Errorf("%s %w; `pimux close %[1]s --mode delete` removes it", v.ID, sessions.ErrImported))
	} else if v.Foreign {
		b.fail(fmt.Errorf("another tool wrote %s, so pimux only reads it", v.ID))
	} else if v.Untrusted && action != "delete" {
		b.fail(fmt.Errorf("%s %w", v.ID, sessions.ErrUntrusted))
		return false
	}
	return !v.Foreign
}

// call runs a command on the server and shows how it went. then may be nil.
func call(b *Browser, command string, args any, success string, then func(error)) {
	b.notice = cells.Line{cells.S("working…", b.env.Theme.Dim)}
	b.env.Background(b.ctx, func() func() {
		var cleanup api.Cleanup // no other part of any result is shown
		err := b.source.Server().Call(b.ctx, command, args, &cleanup)
		if len(cleanup.Kept) > 0 {
			success += "; unmerged work is kept: " + cleanup.Kept.String()
		}
		return func() {
			b.notice = cells.Line{cells.S("✓ "+success, b.env.Theme.Success)}
			if err != nil {
				b.fail(err)
			}
			b.listing.reload()
			if then != nil {
				then(err)
			}
		}
	})
}
