package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/reader"
)

// memberList shows one session's members, with the selected one's conversation.
type memberList struct {
	split
	browser      *Browser
	id           string
	session      *session // as of the last key or frame; nil if there is none with the id
	preview      *preview
	conversation conversation
}

func newMemberList(b *Browser, id string) *memberList {
	l := &memberList{browser: b, id: id, preview: newPreview(b.env)}
	l.split = newSplit(b.env, l.Mode(), l.row, l.do)
	l.update()
	return l
}

func (l *memberList) Mode() string { return "members" }
func (l *memberList) Close()       { l.conversation.close() }

func (l *memberList) update() {
	l.session = l.browser.listing.find(l.id)
	l.menu.Count = 0
	if l.session != nil {
		l.menu.Count = len(l.session.Members)
		l.menu.Move(0)
	}
}

func (l *memberList) reader() *reader.Reader {
	env, member := l.browser.env, l.session.Members[l.menu.Index].Name
	return l.conversation.show(l.browser, member, reader.Options{Path: l.session.Transcript(member), Title: func() (title, detail cells.Line) {
		l.update()
		if l.menu.Count == 0 {
			return cells.Line{cells.S(member, env.Theme.Title)}, nil
		}
		m := &l.session.Members[l.menu.Index]
		title = cells.Line{cells.S(cmp.Or(m.DisplayName, m.Name), env.Theme.Title)}
		if m.Model != "" {
			title = append(title, cells.S(" · "+m.Model, env.Theme.Dim))
		}
		return title, usage(env.Theme, m.Usage)
	}})
}

func (l *memberList) do(action string) bool {
	b := l.browser
	l.update()
	switch {
	case action == "back":
		b.pop()
	case l.session == nil:
		return false
	case action == "search":
		askSearch(b, []*session{l.session})
	case action == "enter" && l.menu.Count > 0:
		l.reader()
		l.conversation.enter(b)
	case action == "continue":
		l.askTask("")
	default:
		return act(b, action, l.session.Session)
	}
	return true
}

// askTask asks for a new task for the selected member. If the server refuses it, the text comes back.
func (l *memberList) askTask(text string) {
	b, v := l.browser, l.session.Session
	if len(v.Members) == 0 || !changeable(b, "continue", v) {
		return
	}
	member := func() string { return v.Members[min(l.menu.Index, len(v.Members)-1)].Name }
	var prompt *dialog.Prompt
	prompt = dialog.OpenPrompt(b.env, dialog.PromptOptions{
		Mode: "continue", Label: "continue " + member(), Text: text, Lines: true, Placeholder: "a new task; the member keeps its conversation",
		Other: func(action string) bool {
			if action == "member" {
				l.menu.Index = (l.menu.Index + 1) % len(v.Members)
				prompt.Label = "continue " + member()
			}
			return action == "member"
		},
		Accept: func(text string) {
			if strings.TrimSpace(text) == "" {
				return
			}
			args := api.ContinueArgs{Session: v.ID, Background: true, Assignments: []teams.Assignment{{Member: member(), Task: text}}}
			call(b, api.Continue.Name, args, member()+" has the new task", func(err error) {
				if err != nil && b.top() == screen(l) && b.env.Stack.Top() == base.View(b) && l.session != nil {
					l.askTask(text)
				}
			})
		},
	})
}

func (l *memberList) Draw(s tcell.Screen) {
	th := l.browser.env.Theme
	l.update()
	title := cells.Line{cells.S(l.id, th.Title)}
	if l.menu.Count == 0 {
		remark := ""
		if l.session != nil {
			remark = cmp.Or(l.session.Problem, "This session has no conversations.")
		} else if l.browser.listing.loaded > 0 {
			remark = "There is no such session."
		}
		l.drawEmpty(s, th, title, remark)
		return
	}
	if l.session.Team != "" {
		title = append(title, cells.S(" · "+l.session.Team, th.Dim))
	}
	l.frame.SetTitle(th.BorderFocus, title, cells.Line{cells.S(l.session.word, th.Status(l.session.state))})
	if l.isWide(120) { // beside the conversation there is room for the session too
		l.preview.show("Session", l.session.Session)
		left := base.NewFlex(tview.FlexRow).AddItem(l.frame, min(l.menu.Count+2, base.Area(l).H/2), 0, false).AddItem(l.preview, 0, 1, false)
		l.beside(left, 50, l.reader())
	} else {
		l.below(l.menu.Count, l.reader())
	}
	l.Flex.Draw(s)
}

func (l *memberList) row(i, width int) cells.Line {
	th, m := l.browser.env.Theme, &l.session.Members[i]
	var status graph.Status
	var right cells.Line
	if task := l.session.Task(m.Task); task != nil {
		status = task.Status
		right = slices.Concat(cells.Line{describe.State(th, status)}, figure(describe.Cost(m.Usage), th.Text, 8))
	}
	return cells.Spread(cells.Line{describe.Sign(th, status), cells.S(cmp.Or(m.DisplayName, m.Name), th.Text)}, right, width)
}
