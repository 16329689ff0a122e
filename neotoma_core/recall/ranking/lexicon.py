"""Everyday English that stemming misses: irregular forms, and other words for the same thing."""

from functools import cache

from neotoma_core.recall.transcript import terms

_FORMS = """
become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
child:children,kid choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten
fall:fell,fallen feel:felt fight:fought find:found fly:flew,flown,flight forget:forgot get:got,gotten give:gave,given
go:went,gone grow:grew,grown hear:heard hold:held keep:kept know:knew,known lead:led leave:left lend:lent lose:lost
make:made meet:met pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung
sleep:slept speak:spoke,spoken spend:spent steal:stole,stolen swim:swam take:took,taken teach:taught tell:told
think:thought throw:threw wake:woke wear:wore,worn win:won write:wrote,written person:people woman:women man:men
mother:mom,mum,mommy father:dad,daddy grandmother:grandma,granny grandfather:grandpa favorite:favourite,fav,fave
photo:photograph,picture,pic movie:film birthday:bday boyfriend:bf girlfriend:gf university:uni,college
vacation:holiday television:tv bicycle:bike doctor:doc,dr die:died,death,dead marry:marriage,wedding
"""


@cache
def forms() -> dict[str, tuple[str, ...]]:
    """Return, for a stem, the stems that mean the same."""
    groups = [terms(group) for group in _FORMS.split()]
    return {stem: tuple(other for other in dict.fromkeys(group) if other != stem) for group in groups for stem in group}
