"""The full references of the works that components cite in the methods paragraph."""

CARLSSON_DUBHASHI_REGIER = (
    "Carlsson, E., Dubhashi, D. & Regier, T. (2024). Cultural evolution via iterated learning and "
    "communication explains efficient color naming systems. Journal of Language Evolution, "
    "9(1–2), 49–66."
)
DOWMAN = (
    "Dowman, M. A Bayesian approach to colour term semantics. Basser Department of Computer "
    "Science, University of Sydney."
)
KAY_MAFFI = (
    "Kay, P. & Maffi, L. Green and blue; Red and yellow. The World Atlas of Language Structures, "
    "features 134A and 135A."
)
KIRBY = (
    "Kirby, S. (2000). Syntax without natural selection: How compositionality emerges from "
    "vocabulary in a population of learners. In C. Knight, M. Studdert-Kennedy & J. R. Hurford "
    "(Eds.), The Evolutionary Emergence of Language: Social Function and the Origins of "
    "Linguistic Form, 303–323. Cambridge University Press."
)
NOSOFSKY = (
    "Nosofsky, R. M. (1986). Attention, similarity, and the identification–categorization "
    "relationship. Journal of Experimental Psychology: General, 115(1), 39–57."
)
WORLD_COLOR_SURVEY = (
    "Kay, P., Berlin, B., Maffi, L., Merrifield, W. R. & Cook, R. (2009). The World Color Survey. "
    "Stanford: CSLI Publications."
)
XU_TENENBAUM = (
    "Xu, F. & Tenenbaum, J. B. (2007). Word learning as Bayesian inference. Psychological Review, "
    "114(2), 245–272."
)
