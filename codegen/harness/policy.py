"""Every budget and tolerance of the engine, each with its reason. `benchmarks/ablation.py` changes each in turn."""


class Policy:
    """Misfits and errors are shares of the field, and evidence is in natural logarithms."""

    # What counts as an answer.
    goal = 1e-13
    """Without a tolerance. Sums of a few hundred neurons round at about this level."""
    good_enough = 1e-10
    """Ten digits are the aim, so further ones are had only while they are cheap."""
    exact_misfit = 2e-14
    """No other basis can improve on a misfit this small."""
    usable_error = 1e-2
    """Without a tolerance, a larger error is a failure."""
    exact_expansion = 1e-8
    """A source that is expanded this closely leaves the model exact, for the report."""
    lost_feature, visible_feature = 1e-3, 1e-2
    """Missing the first share of a narrow feature is a failure, if it has the second of the field's size."""
    audit_slack = 2.0
    """The audit and the search sample the same misfit, so a smaller ratio of their estimates is chance."""
    contradiction = 1e-6
    """A complete finite basis meets consistent conditions far better than this."""
    suspect_amplification = 1e7
    """A larger one may be infinite, with the basis too narrow to show it."""
    agreement = 1.2
    """Of bases that show the same amplification. Where it is infinite, each wider one shows several times more."""
    free_share = 1e-3
    """A field is free if rounding errors alone change it by this much."""
    large_gain = 1e3
    """Well-posed problems seldom have more, so a larger gain is followed until it stops growing."""
    samples, probes, points_on_features = 200, 512, 200
    """Points that measure a field's size, its expected error, and narrow features. Each needs only one digit."""

    # Least squares on conditions.
    damping = 2e-15
    """Ten units of rounding, which settles what the columns cannot tell apart."""
    largest_amplitude, price_of_damping = 1e4, 3.0
    """Amplitudes that exceed the values by the first factor cancel with a loss of digits. They are damped further, if
    that raises the misfit by less than the second."""
    fewest_rows, most_rows = 2.2, 5.0
    """For each neuron. Fewer let the field stray between nodes, and more only cost time."""
    nodes_on_a_piece = 0.6
    """For each neuron, since neurons may vary along a piece in ways that their rates do not tell."""
    nodes_per_radian = 0.8
    """Five for each wavelength."""
    fresh_share = 0.77
    """Of fresh nodes to fitted ones. It is far from any simple fraction, so that the two sets do not coincide."""
    firmness = 1e-11
    """Beside data, conditions count as measurements whose noise is this share of a neuron."""
    cancellation = 1e5
    """A particular solution this much larger than its sources call for would cancel, and is expanded instead."""

    # The race between proposers.
    first_width, growth, most_width = 24.0, 1.5, 2600
    """For each coordinate and unknown at first. With this growth, all earlier trials cost less than the last."""
    race_budget = 5e7
    """In rows times neurons, weighted by cost: a few seconds."""
    patience = 1e7
    """The goal rises with the work done, since the last digits cost most. After this much, `good_enough` will do."""
    wide = 400
    """At this width, factorising a matrix costs as much as evaluating it."""
    special_cost, complex_cost = 12, 3
    """Of special functions and of complex numbers, beside real exponentials."""
    converging_misfit = 3e-2
    """Above it, every proposer may still be too narrow for the field, and none is given up."""
    rapid_fall, least_fall = 30, 1.5
    """A proposer whose misfit falls by the first factor goes on alone, and one that misses the second has stalled."""
    outclassed = 1e3
    """A proposer that is this far behind at half the leader's width will not catch up."""
    lead = 0.2
    """A proposer whose misfit is smaller by a factor f may be wider by f to this power."""
    idle_steps = 3
    """A proposer that has not grown in so many steps has nothing more to offer, and its cheap steps would never end."""
    poor_error, decisive_error = 1e-4, 30
    """Above the first, the exact families may be incomplete. Collocation replaces them if it wins by the second."""
    regression_patience, most_regression_width = 2, 900
    """With data, a proposer stops so many steps past its best evidence. Each step costs a full SVD."""

    # Where neurons go.
    general_period = 2
    """In double extents. A longer period than the box's own spans fields that meet no particular conditions."""
    collocation_periods = (3, 1.5, 1)
    """Long periods suit the smoothest fields. The shortest resolves most with a given width."""
    steep_decay = 100
    """Waves that decay by more e-foldings across the domain need nodes that crowd into its corners."""
    first_ring, sources_per_wavelength = 48, 3
    """Enough for a smooth field, and half as many again as the sampling limit."""
    ring_offset = 5.5
    """In spacings. The ring's graininess decays like exp(-2 pi offset), which is rounding error."""
    ring_growth = 1.35
    """Of a side with a large share of the misfit. It gains a few digits on a smooth field."""
    refined_within = (30, 8)
    """A side or tip is refined if its misfit is within this factor of the worst: without rays, and with them."""
    ray_taper, ray_growth = 4.0, 1.2
    """Source k of n lies at exp(-taper (√n - √k)), as in Gopal and Trefethen's lightning solver. √n grows in steps."""
    ray_slant = 0.15
    """Without dipoles, two rays make a jump of value and of slope. They must be apart, and clear of the sides."""
    shell_decay = 30.0
    """The highest harmonic that a shell can tell apart fades by so many e-foldings on its way to the boundary."""
    sharp_pulse, broad_pulse = 1 / 150, 1 / 14
    """A pulse's age times the diffusivity, over its distance squared. A sharp one is invisible at the start."""
    nearest_pulse, farthest_pulse, pulse_step = 1e-6, 12, 0.8
    """In diffusion lengths, and the first step of the logarithm. The nearest one's age is at the limit of rounding."""
    waves_beside_pulses = 20
    """At first. They carry only the smooth part."""
    ridge_overlap, ridge_step, ridges_on_a_pulse = 1.2, 0.6, 8
    """At first: a ridge's width in spacings, the step of the logarithm, and those on each side of a smooth pulse."""
    most_fronts = 40
    """More reflections would exceed `most_width` at the first level."""

    # Priors for data.
    first_rows, row_growth, most_rows_in_memory = 256, 4, 8000
    """Designs are chosen on ever more rows. Beyond the last number they no longer change, and rows are streamed."""
    first_design_width, most_design_width = 160, 2048
    """A smooth field in three coordinates needs the first. One trial of the second takes seconds."""
    bandwidths = (2.5, 6.0, 15.0, 40.0, 100.0, 250.0)
    """In radians for each half extent, from one wave to the limit of the widest design."""
    bandwidth_step, depth_step = 1.35, 1.5
    """Smaller steps change the evidence by less than chance does."""
    radial_crowding = 0.7
    """Between uniform in the ball (1) and in radius (0): smooth fields need the middle, and rough ones the rim."""
    source_distance = 6.0
    """Sources lie so many half extents, divided by the bandwidth, outside the data."""
    assisting_share = 0.5
    """Of the width of a secondary family, for a primary one beside it."""
    trend_decay = 0.3
    """A polynomial's prior deviation falls by this factor with each degree, so that it does not take over."""
    covered_reach = 2
    """A place is covered by the data within so many of the larger gaps between neighbours."""
    most_hollows, hollow_points = 6, 10
    """Holes in the data get sources too. A hole is a ball that chance would have given so many points."""
    noiseless_misfit, unexplained_misfit = 1e-4, 0.6
    """Below the first, the basis limits a fit, and not the noise. Above the second, the rows may not show the field."""
    chance_evidence, decisive_evidence = 3.0, 10.0
    """A smaller gain may be luck in the draws, and a larger one leaves no doubt."""
    price_of_width = 0.01 / 2048
    """In evidence for each row and neuron, so that a wider design must earn its cost."""
    rival_margin = 0.5
    """In evidence for each row: a second design within it gets an ascent too."""
    crowded_share, used_up_share, settled_share = 0.2, 0.4, 0.1
    """Determined amplitudes: of the width, to try more; of rows or width, to widen; of the rows, to need no more."""
    ascent_budget = 1e9
    """In multiplications, on few rows."""
    many_rows = 100_000
    """Beyond this, special functions would dominate the time, and exponentials serve as well."""
    reweightings, equal_noise = 8, 1.3
    """Columns are reweighted until their noise agrees within the factor, which a hundred rows can just tell."""
    track_contrast, patch_radius, dampings = 3.0, 2.0, (1, 2, 4, 8, 16, 32)
    """Scattered points have a contrast below 2. A patch spans gaps between tracks, across which evidence overfits."""
    tolerated_structure, significance = 0.05, 3.5
    """Structure in the residuals counts against the law above this share of the signal, and so many deviations."""
    gap_dominance, gap_caution = 100, 3
    """An error this far above the misfit lies in gaps, where a field near its singularities exceeds what the prior
    expects, typically by the second factor."""
    free_deviation = 0.3
    """An unknown whose deviation exceeds this share of its size is not determined."""

    # A few neurons.
    most_pursued = (16, 6)
    """Waves, and sources. With more, a dense design is as good."""
    pursuit_rows, most_pursuit_rows, dictionary_entries = 600, 50_000, 2_000_000
    """The pursuit sees the first so many rows. Its slopes on all rows, and its dictionary, must fit in memory."""
    hard_misfit = 1e-3
    """Where a first look leaves a larger misfit, a dense design will be costly, so waves are pursued before it."""
    slight_gain = 0.85
    """An added draw that leaves more than this share of the squared misfit has found little."""
    sparse_caution = 0.25
    """Further evidence for each row that a few neurons need: their error bars ignore waves hidden by the noise."""

    # Unknown coefficients.
    guesses, guesses_to_solve = (20, 32), 8
    """For each coefficient and one more: with open-ended families, with a finite basis, and where each is a solve."""
    slowest_guess, fastest_guess, broad_depth = 0.3, 60.0, 6.0
    """Wavenumbers of a scan, in radians for each half extent, and the taper of a prior that covers them all."""
    negative_guesses = 0.35
    """The share of guesses with that sign, since most coefficients are positive."""
    plausible_roughness = 20
    """A power of ten is tried if it makes the field at most this much rougher than the smoothest one does."""
    smallest_window, handful, most_scans = 12, 20, 6
    """Fewer rows than a handful have many false peaks, and are scanned again."""
    scan_goal, reuse_slack = 1e-2, 3
    """Two digits rank guesses. A layout serves other coefficients until its error grows by the factor."""
    starts, refinements, descent_steps, descent_rows = 3, 5, 20, 2000
    """Descents from the best guesses, then turns of choosing neurons and descending. One last step takes all rows."""
    longest_step, step_lengths, least_unit = 1.5, (1, 0.3, 0.08), 1e-2
    """A step may cross zero. A coefficient that does keeps the last share of its first size as its unit."""
    least_promise = 1e-3
    """In evidence. A smaller gain is far inside the error bars."""
    merging_share = 0.1
    """Modes whose singular values differ by more may be close to a double root."""
    confounded = 10.0
    """A coefficient is confounded if not knowing the others widens its error so many times."""
