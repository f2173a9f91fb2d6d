package server

import (
	"context"

	"pimux/panes"
	"pimux/sessions/agent"
	"pimux/sessions/pi"
	"pimux/sessions/secret"
)

// A runner carries out what transactions have decided. The loop owns it.
type runner struct {
	// life ends with the loop.
	life  context.Context
	loop  *Loop
	hub   *panes.Hub
	keys  *secret.Keys
	links *links
	// repair comes before each launch.
	repair func(pi.Launcher) error
	// processes and jobs end those of an agent.
	processes, jobs map[*agent.Agent]context.CancelFunc
	// working counts the work that is under way.
	working int
}

func (r *runner) busy() bool { return r.working+len(r.links.conns) > 0 }

// carryOut starts its work only when it has read all orders, since a later one may take an earlier one back.
func (r *runner) carryOut(tx *Tx) {
	for _, o := range tx.orders {
		switch e := o.effect.(type) {
		case agent.Launch:
			tx.Go(r.launch(tx, o.agent))
		case agent.StartJob:
			tx.Go(r.startJob(tx, o.agent, e.Job))
		case agent.Terminate:
			cancel(r.processes, o.agent)
		case agent.CancelJob:
			cancel(r.jobs, o.agent)
		case agent.Poke:
			r.links.poke(o.agent)
		}
	}
	for _, sess := range tx.released {
		for _, a := range sess.Agents() {
			r.hub.Remove(a.ID)
		}
	}
	for _, work := range tx.work {
		r.working++
		go func() {
			then := work(r.life)
			r.loop.Post(func(tx *Tx) {
				r.working--
				if then != nil {
					then(tx)
				}
			})
		}()
	}
}

func cancel(all map[*agent.Agent]context.CancelFunc, a *agent.Agent) {
	if end := all[a]; end != nil {
		end()
		delete(all, a)
	}
}
