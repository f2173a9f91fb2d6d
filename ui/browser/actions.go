package browser

import (
	"fmt"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// act runs an action on a whole session, and reports whether it is one.
func (b *Browser) act(action string, v *sessions.View) bool {
	session := api.SessionArgs{Session: v.ID}
	ask := func(verb, consequence string, accept func()) {
		if b.changeable(v) {
			text := fmt.Sprintf("%s\n\n%s", sessions.Clip(v.Team+": "+v.Goal, 200), consequence)
			b.confirm = &confirmation{widget.Confirm{Title: verb + " " + v.ID + "?", Text: text, Verb: action}, accept}
		}
	}
	switch action {
	case "stats":
		b.showStats(v.ID, nil, b.pop)
	case "open":
		if b.changeable(v) {
			b.call(api.Open.Name, session, "opened "+v.ID, func(err error) {
				if err == nil {
					b.options.Done()
				}
			})
		}
	case "resume":
		ask("Resume", "Every task that did not finish goes on, and spends tokens again.", func() {
			b.call(api.Resume.Name, session, "resumed "+v.ID, nil)
		})
	case "archive":
		ask("Archive", "Its processes stop. It can still be read, but not continued or resumed.", func() {
			b.call(api.Close.Name, api.CloseArgs{SessionArgs: session, Mode: api.ModeArchive}, "archived "+v.ID, nil)
		})
	case "delete":
		ask("Delete", "Its processes stop, and its conversations are removed for good.", func() {
			b.call(api.Close.Name, api.CloseArgs{SessionArgs: session, Mode: api.ModeDelete, Yes: true}, "deleted "+v.ID, func(err error) {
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
func (b *Browser) changeable(v *sessions.View) bool {
	if v.Imported != "" {
		b.fail(fmt.Errorf("%s %w; `pimux close %[1]s --mode delete` removes it", v.ID, sessions.ErrImported))
	} else if v.Foreign {
		b.fail(fmt.Errorf("another tool wrote %s, so pimux only reads it", v.ID))
	}
	return !v.Foreign
}

// call runs a command on the server and shows how it went. then may be nil.
func (b *Browser) call(command string, args any, success string, then func(error)) {
	b.notice = cells.Line{cells.S("working…", b.host.Theme.Dim)}
	b.host.Background(b.ctx, func() func() {
		var cleanup api.Cleanup
		err := b.options.Client.Call(b.ctx, command, args, &cleanup)
		if len(cleanup.Kept) > 0 {
			success += "; unmerged work is kept: " + cleanup.Kept.String()
		}
		return func() {
			if b.notice = (cells.Line{cells.S("✓ "+success, b.host.Theme.Success)}); err != nil {
				b.fail(err)
			}
			if b.reload(); then != nil {
				then(err)
			}
		}
	})
}
