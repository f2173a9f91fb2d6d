package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
)

// row is one comparison. Less is better in every figure.
type row struct {
	what         string
	unit         string
	ours, theirs float64
	peer         string  // "" for a figure that stands alone
	atMost       float64 // the target for ours/theirs, or 0 for none
	zero         bool    // the target is that ours is 0
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func (r row) missed() bool {
	return r.atMost > 0 && r.ours > r.atMost*r.theirs || r.zero && r.ours != 0
}

func (r row) figure(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f %s", v, r.unit)
	}
	return fmt.Sprintf("%.3g %s", v, r.unit)
}

func table(rows []row) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "measure\tpimux\tpeer\t\tpimux/peer\ttarget\t")
	for _, r := range rows {
		var theirs, ratio, target, verdict string
		if r.peer != "" {
			theirs = r.figure(r.theirs)
		}
		if r.theirs > 0 {
			ratio = fmt.Sprintf("%.3f", r.ours/r.theirs)
		}
		if r.atMost > 0 {
			target, verdict = fmt.Sprintf("≤ %.3g", r.atMost), "met"
		}
		if r.zero {
			target, verdict = "0", "met"
		}
		if r.missed() {
			verdict = "MISSED"
		}
		fmt.Fprintln(w, strings.Join([]string{r.what, r.figure(r.ours), theirs, r.peer, ratio, target, verdict}, "\t"))
	}
	_ = w.Flush() // a strings.Builder cannot fail
	return out.String()
}
