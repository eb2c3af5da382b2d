"""The fault campaign: two agents, a surface and the producer edit one set while things break.

Everything that anyone writes is a *mark*: a name, a level or a note that nobody else uses. A
witness inside the stand-in records who makes each mark appear and vanish, and that record is held
against what Setwright told its clients and wrote in its journal.
"""
