package server

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/teams/graph"
)

// The text format is written here. Prometheus's client library would slow the start of every
// pimux command, metrics or not; see docs/performance.md.

// scrapeWait replaces idleExit while metrics are served, so that a session's last figures are read.
const scrapeWait = 2 * time.Minute

// An exporter counts what has happened since the server started.
type exporter struct {
	address string
	server  *http.Server // nil while nothing listens
	failure error
	// totals maps a series, with its labels, to its value.
	totals map[string]float64
}

var durationBuckets = [...]float64{10, 30, 60, 120, 300, 600, 1800, 3600, 7200}

// serveMetrics makes the listener match the settings.
func (s *Server) serveMetrics() {
	m := &s.metrics
	if m.address == s.settings.Metrics {
		return
	}
	m.close()
	if m.address, m.failure = s.settings.Metrics, nil; m.address == "" {
		return
	}
	listener, err := net.Listen("tcp", m.address)
	if err != nil {
		m.failure = fmt.Errorf("metrics are not served: %w", err)
		slog.Error("metrics", "error", err)
		return
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		var page string
		if err := s.do(func() error { page = s.metricsPage(); return nil }); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, page) // a scraper that has gone comes again
	})
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: scrapeWait}
	m.server = server
	go func() { _ = server.Serve(listener) }() // it ends with close
}

func (m *exporter) close() {
	if m.server != nil {
		_ = m.server.Close() // its port is free either way
		m.server = nil
	}
}

// idleLimit is how long a server without work stays up.
func (s *Server) idleLimit() time.Duration {
	if s.metrics.server != nil {
		return scrapeWait
	}
	return idleExit
}

func labelled(name, label string, value any) string {
	return fmt.Sprintf(`%s{%s="%v"}`, name, label, value)
}

func (m *exporter) spend(used sessions.Usage) {
	if m.totals == nil {
		m.totals = map[string]float64{}
	}
	m.totals["tokens_total"] += float64(used.Tokens)
	m.totals["cost_dollars_total"] += used.Cost
	if used.Estimated {
		m.totals["usage_estimated"] = 1
	}
}

// count adds what a session did between two commits.
func (s *Server) count(sess *session, was, now observed) {
	s.metrics.spend(now.usage.Since(was.usage))
	totals := s.metrics.totals
	for _, e := range sess.Feed(was.feed) {
		totals[labelled("events_total", "kind", e.Kind)]++
		switch t := sess.Graph.Get(e.Task); {
		case e.Kind == sessions.EventSession && e.Status != graph.Running:
			totals[labelled("sessions_ended_total", "status", e.Status)]++
		case e.Kind == sessions.EventTask && !e.Status.Open():
			totals[labelled("tasks_ended_total", "status", e.Status)]++
			if t == nil || len(t.Runs) == 0 {
				continue
			}
			seconds := t.Elapsed(e.Time).Seconds()
			totals["task_duration_seconds_sum"] += seconds
			totals["task_duration_seconds_count"]++
			for _, bound := range durationBuckets {
				if seconds <= bound {
					totals[labelled("task_duration_seconds_bucket", "le", bound)]++
				}
			}
		}
	}
}

func (s *Server) metricsPage() string {
	values := map[string]float64{"agents": float64(len(s.agents) + len(s.guests))}
	maps.Copy(values, s.metrics.totals)
	values[labelled("task_duration_seconds_bucket", "le", "+Inf")] = values["task_duration_seconds_count"]
	for _, v := range s.views(sessions.Brief) {
		if v.Status == graph.Running {
			values["sessions_running"]++
		}
		for _, t := range v.Tasks {
			values[labelled("tasks_open", "status", t.Status)]++
		}
		for _, m := range v.Members {
			if m.Silent {
				values["agents_silent"]++
			}
		}
	}
	var b strings.Builder
	// family writes a series for each label value, zeros too: rate() misses the first value of a new series.
	family := func(name, kind, help, label string, labels ...string) {
		fmt.Fprintf(&b, "# HELP pimux_%s %s\n# TYPE pimux_%[1]s %[3]s\n", name, help, kind)
		series := []string{name}
		if kind == "histogram" {
			series, name = []string{name + "_sum", name + "_count"}, name+"_bucket"
		} else if label != "" {
			series = nil
		}
		for _, value := range slices.Backward(labels) {
			series = slices.Insert(series, 0, labelled(name, label, value))
		}
		for _, key := range series {
			fmt.Fprintf(&b, "pimux_%s %s\n", key, strconv.FormatFloat(values[key], 'f', -1, 64))
		}
	}
	project := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(strings.ToValidUTF8(s.project.Root, "?"))
	values[labelled("project_info", "project", project)] = 1
	ended := strings.Fields("completed needs_attention failed cancelled interrupted")
	kinds := strings.Fields("session task message join leave edit commit test reserve release phase log retry check approval warning")
	var bounds []string
	for _, bound := range durationBuckets {
		bounds = append(bounds, fmt.Sprint(bound))
	}
	family("project_info", "gauge", "The project that this server serves.", "project", project)
	family("sessions_running", "gauge", "Sessions in which a task can still go on.", "")
	family("tasks_open", "gauge", "Tasks that have not ended.", "status", "waiting", "running", "needs_input")
	family("agents", "gauge", "Pi processes that are up.", "")
	family("agents_silent", "gauge", "Members at work that give no sign of life.", "")
	family("sessions_ended_total", "counter", "Times that a session has ended.", "status", ended...)
	family("tasks_ended_total", "counter", "Times that a task has ended.", "status", append(ended, "skipped")...)
	family("events_total", "counter", "Entries in the sessions' feeds.", "kind", kinds...)
	family("tokens_total", "counter", "Tokens that leads and members have used.", "")
	family("cost_dollars_total", "counter", "What leads and members have cost, as Pi counts it.", "")
	family("usage_estimated", "gauge", "1 once the tokens and the cost include an estimate for a model that reports no usage.", "")
	family("task_duration_seconds", "histogram", "How long a task had run when it ended.", "le", append(bounds, "+Inf")...)
	return b.String()
}
