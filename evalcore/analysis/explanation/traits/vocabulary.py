"""The words that decide whether a phrase means anything to a reader."""

FUNCTION_WORDS = frozenset(
    """a about above after all also an and any are as at be because been before being below between
    both but by can could did do does each either for from had has have he her here his how i if in
    into is it its it's just like may me might more most much must my no not of on once one only or
    other our out over own same she should so some such than that that's the their them then there
    these they this those through to too under up us use used using very was we were what when where
    whether which while who will with within would you you'll your
    como con del las los para pero por que una más dans des est les pas pour qui sont sur une vous
    auch auf das dem den der die ein eine für ist mit nicht sich sie sind und von che della non per
    com não uma een het van voor для как что это""".split()
)
"""Words that say nothing alone. Any other word of one or two letters is taken to be one too."""

DANGLING_WORDS = frozenset("a an the and or but of to in on for with your by as".split())
"""Words that a phrase's name does not end in, because they belong to whatever follows."""

TELLING_OPENINGS = frozenset("here i we you there to so no ok ah oh hi".split())
"""The few function words that show a habit as an answer's first word. "The" and "For" do not."""

STYLE_WORDS = frozenset(
    """absolutely actually additionally alternatively basically certainly comprehensive consequently
    crucial definitely delve ensure essential essentially finally firstly furthermore generally hence
    honestly however importantly indeed lastly leverage moreover nevertheless notably nuanced overall
    please remember robust seamless simply specifically tapestry therefore thus typically ultimately
    unfortunately utilize various vibrant""".split()
)
"""Single words that show a manner of writing, whatever the subject."""
