package observe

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
	"pimux/sessions/server"
	"pimux/sessions/view"
	"pimux/teams/graph"
)

// The text format is written here. Prometheus's client library would slow the start of every
// pimux command, metrics or not; see docs/performance.md.

// scrapeWait is how long an idle server stays up while metrics are served, so that a session's last figures are read.
const scrapeWait = 2 * time.Minute

// Metrics count what has happened since the server started, and serve that. They are the loop's.
type Metrics struct {
	loop    *server.Loop
	address string
	server  *http.Server // nil while nothing listens
	failure error
	// totals maps a series, with its labels, to its value.
	totals map[string]float64
}

var durationBuckets = [...]float64{10, 30, 60, 120, 300, 600, 1800, 3600, 7200}

// NewMetrics returns Metrics that are not served yet.
func NewMetrics(loop *server.Loop) *Metrics {
	return &Metrics{loop: loop, totals: map[string]float64{}}
}

// Observe is a server.Observer.
func (m *Metrics) Observe(tx *server.Tx, commit server.Commit) {
	m.Listen(tx)
	m.spend(commit.Charges.Total())
	for _, change := range commit.Sessions {
		m.count(change)
	}
}

// Failure says why the metrics are not served, or returns nil.
func (m *Metrics) Failure() error { return m.failure }

// Listen makes the listener match the settings.
func (m *Metrics) Listen(tx *server.Tx) {
	if m.address == tx.Settings().Metrics {
		return
	}
	m.Close()
	m.address, m.failure = tx.Settings().Metrics, nil
	var service server.Service
	if m.address != "" {
		m.failure = m.serve()
	}
	if m.server != nil {
		service.Linger = scrapeWait
	}
	tx.Publish("metrics", service)
}

func (m *Metrics) serve() error {
	listener, err := net.Listen("tcp", m.address)
	if err != nil {
		slog.Error("metrics", "error", err)
		return fmt.Errorf("metrics are not served: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		page, err := m.loop.Get(func(tx *server.Tx) (string, error) { return m.page(tx), nil })
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, page) // a scraper that has gone comes again
	})
	m.server = &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: scrapeWait}
	go m.server.Serve(listener) //nolint:errcheck // it ends with Close
	return nil
}

// Close stops serving.
func (m *Metrics) Close() {
	if m.server != nil {
		_ = m.server.Close() // its port is free either way
		m.server = nil
	}
}

func labelled(name, label string, value any) string {
	return fmt.Sprintf(`%s{%s="%v"}`, name, label, value)
}

func (m *Metrics) spend(used sessions.Usage) {
	m.totals["tokens_total"] += float64(used.Tokens)
	m.totals["cost_dollars_total"] += used.Cost
	m.totals["notional_cost_dollars_total"] += used.Notional
	if used.Estimated {
		m.totals["usage_estimated"] = 1
	}
}

func (m *Metrics) count(change server.SessionChange) {
	m.spend(change.Used)
	totals := m.totals
	for _, e := range change.Entries {
		totals[labelled("events_total", "kind", e.Kind)]++
		t := change.Graph.Get(e.Task)
		switch {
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

func (m *Metrics) page(tx *server.Tx) string {
	values := maps.Clone(m.totals)
	for _, a := range tx.Agents() {
		if a.Phase.Alive() {
			values["agents"]++
		}
	}
	values[labelled("task_duration_seconds_bucket", "le", "+Inf")] = values["task_duration_seconds_count"]
	for _, v := range tx.Views(view.Brief) {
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
	project := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(strings.ToValidUTF8(tx.Project().Root, "?"))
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
	family("notional_cost_dollars_total", "counter", "The part of that cost which subscriptions cover.", "")
	family("usage_estimated", "gauge", "1 once the tokens and the cost include an estimate for a model that reports no usage.", "")
	family("task_duration_seconds", "histogram", "How long a task had run when it ended.", "le", append(bounds, "+Inf")...)
	return b.String()
}
