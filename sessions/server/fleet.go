package server

import (
	"context"
	"time"

	"pimux/sessions"
	"pimux/sessions/api"
)

// watchPace lets a burst of changes become one state for those who watch.
const watchPace = 10 * time.Millisecond

// touch notes that the fleet has changed.
func (s *Server) touch() { s.touched = true }

func (s *Server) show(what api.CueKind, target string) {
	s.cue = api.Cue{Seq: s.cue.Seq + 1, Show: what, Target: target, Missed: what == api.CuePane && !s.attached()}
	s.touch()
}

func (s *Server) clients() int {
	n := 0
	for c := range s.conns {
		if c.Stream == api.StreamScreen {
			n++
		}
	}
	return n
}

func (s *Server) attached() bool { return s.clients() > 0 }

func (s *Server) view(sess *session, detail sessions.Detail) sessions.View {
	v := sess.View(detail)
	v.Problem = sess.problem
	if sess.journal != nil {
		v.Dir = sess.journal.Dir()
	}
	for i := range v.Members {
		if m := sess.members[v.Members[i].Name]; m != nil {
			unseen := m.unseen || v.Members[i].Unseen
			v.Members[i].Presence = s.presence(&m.agent)
			v.Members[i].Unseen = unseen
			if m.chore != nil {
				v.Members[i].Activity = m.chore.name
			}
		}
	}
	return v
}

func (s *Server) views(detail sessions.Detail) []sessions.View {
	views := make([]sessions.View, len(s.sessions))
	for i, sess := range s.sessions {
		views[i] = s.view(sess, detail)
	}
	return views
}

func (s *Server) watch(ctx context.Context, from caller, args api.WatchArgs) (fleet api.Fleet, err error) {
	if args.After > 0 {
		time.Sleep(watchPace - time.Since(time.Unix(0, from.watched.Load())))
	}
	err = s.await(ctx, func() (bool, error) {
		if s.version <= args.After {
			return false, nil
		}
		fleet = api.Fleet{Version: s.version, Panes: []api.Pane{}, Guests: []api.Pane{}, Sessions: s.views(sessions.Live), Needs: s.needs(), Cue: s.cue}
		if s.lead != nil {
			fleet.Panes = append(fleet.Panes, s.lead.view())
		}
		for _, guest := range s.guests {
			fleet.Guests = append(fleet.Guests, guest.view())
		}
		for _, sh := range s.shells {
			fleet.Panes = append(fleet.Panes, sh.view())
		}
		return true, nil
	})
	from.watched.Store(time.Now().UnixNano())
	return fleet, err
}

func (s *Server) findMember(from caller, args api.MemberArgs) (*member, error) {
	sess, err := s.find(from, args.Session)
	if err != nil {
		return nil, err
	}
	def, err := sess.FindMember(args.Member)
	if err != nil {
		return nil, api.BadInput(err)
	}
	return s.member(sess, def.Name), nil
}

func (s *Server) seen(from caller, args api.MemberArgs) (api.None, error) {
	m, err := s.findMember(from, args)
	if err != nil {
		return api.None{}, err
	}
	if m.unseen {
		m.unseen = false
		s.touch()
	}
	m.sess.See(m.name)
	return api.None{}, s.commit(m.sess)
}
