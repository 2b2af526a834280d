"""Published answers for the puzzles and the shipped models. The cross-check reads them, and no solver does.

A source such as A008404 is a sequence of the On-Line Encyclopedia of Integer Sequences, https://oeis.org.
JSPLIB is github.com/tamy0612/JSPLIB, and npbench is github.com/dynaroars/npbench.
A user's file is never taken for a shipped model, whatever its name.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from solvers import KnightsTour, Problem, Queens, Sudoku
from solvers.formats.instance import Instance, Shipped

# fmt: off
_QUEENS = (  # from N=0
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104,
    666090624, 4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440, 227514171973736,
    2207893435808352, 22317699616364044, 234907967154122528,
)
_DISTINCT_QUEENS = (  # from N=1
    1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955, 11977939, 83263591,
    621012754, 4878666808, 39333324973, 336376244042, 3029242658210, 28439272956934, 275986683743434,
    2789712466510289, 29363495934315694,
)

# By the board's shorter side: the sequence, and the counts as the longer side grows from that.
_UNDIRECTED_PATHS = {
    3: ("A169696", (
        0, 8, 0, 0, 52, 396, 560, 3048, 10672, 57248, 128864, 646272, 1838784, 8636880, 23400992, 105865688, 305753680,
        1322849752, 3862974304, 16225820000, 48744080192, 198673312880, 607041217056, 2417584484232, 7519864632928,
        29320809649000, 92507134938336,
    )),
    4: ("A079137", (
        0, 82, 744, 6378, 31088, 189688, 1213112, 6683852, 36486328, 201282470, 1083585304, 5706117458, 29819231288,
        154430502724, 790787799376, 4014945695196, 20241304810488, 101336136490228, 504096313001272, 2493533648002492,
        12270473056485396,
    )),
    5: ("A083386", (
        864, 18784, 622868, 18061054, 264895640, 7886117822, 128411926952, 3611823644006, 56348098488396,
        1548284436152798, 24535910156176100, 650456890341276338, 10364916108987670024, 267426031403733462626,
    )),
    6: ("A306281", (3318960, 389969466, 24964893804)),
}
_CYCLES = {
    3: ("A169764", (
        0, 0, 0, 0, 0, 0, 0, 16, 0, 176, 0, 1536, 0, 15424, 0, 147728, 0, 1448416, 0, 14060048, 0, 136947616, 0,
        1332257856, 0, 12965578752, 0, 126169362176, 0, 1227776129152, 0, 11947846468608, 0, 116266505653888, 0,
        1131418872918784, 0, 11010065269439104,
    )),
    5: ("A175855", (
        None, 8, None, 44202, None, 13311268, None, 4557702762, None, 1495135512514, None, 491857035772330, None,
        161514101568508400, None, 53034853662012222798, None, 17414154188157170439208, None, 5717847862749642677204182,
        None, 1877435447920358266870897874, None, 616447390029326136628439042672, None,
        202407848349722353779265745190616,
    )),
    6: ("A175881", (
        9862, 1067638, 55488142, 3374967940, 239187240144, 15360134570696, 964730606632516, 61989683445413228,
        4005716717182224826, 255967892553030600920, 16378998506224697063588, 1050504687249683771795632,
        67351449674771471216148786, 4314151246752166099728445868, 276453522147273309254029785276,
        17717606001764726850971209939188, 1135386328785418512845166305951994, 72754625853111517738642395445641832,
        4662311340698795306229004946849255108, 298772700964630993744576968415214630040,
        19145888052227167790585189427230454709502, 1226902568798073025855948189578313739199398,
        78622502118507651703659030426757524782646558, 5038287048556094010756276060713112469110084532,
        322863244258188584511076820531771298243292346804,
    )),
    7: ("A193054", (None, 34524432316, None, 1250063279938854, None, 38350427205194670084)),
    8: ("A193055", (13267364410532, 7112881119092574, 4235482818156697040)),  # the sources differ on later terms
}
# fmt: on
_SQUARE_PATHS = {1: 1, 2: 0, 3: 0, 4: 0, 5: 1728, 6: 6637920, 7: 165575218320, 8: 19591828170979904}
_SQUARE_CYCLES = {2: 0, 4: 0, 6: 9862, 8: 13267364410532}
_EMPTY_SUDOKU = {
    (2, 2): (288, "A107739"),
    (3, 3): (6670903752021072936960, "A107739"),
    (2, 3): (28200960, "A291187"),
    (2, 4): (29136487207403520, "A291187"),
}

# The shipped models. Each sequence starts at n=1.
# fmt: off
_LANGFORD_UP_TO_REVERSAL = (
    0, 0, 1, 1, 0, 0, 26, 150, 0, 0, 17792, 108144, 0, 0, 39809640, 326721800, 0, 0, 256814891280, 2636337861200,
    0, 0, 3799455942515488, 46845158056515936,
)
_COSTAS = (
    1, 2, 4, 12, 40, 116, 200, 444, 760, 2160, 4368, 7852, 12828, 17252, 19612, 21104, 18276, 15096, 10240, 6464,
    3536, 2052, 872, 200, 88, 56, 204, 712, 164,
)
_ALL_INTERVAL = (
    1, 2, 4, 4, 8, 24, 32, 40, 120, 296, 648, 1328, 3200, 9912, 25592, 55920, 143192, 510696, 1451296, 3497344,
    10451824, 38570704, 118914992, 315235872,
)
_LATIN_SQUARES = (1, 2, 12, 576, 161280, 812851200, 61479419904000, 108776032459082956800)
_MAGIC_SQUARES = (1, 0, 8 * 1, 8 * 880, 8 * 275305224)  # the source counts a square's eight images once
_MAGIC_SEQUENCES = (0, 0, 0, 2, 1, 0, 1)  # the source lists them, and proves that each longer length has one
_GRIDS_WITH_ONE_CELL_FIXED = (
    1, 6, 82, 2604, 193662, 33865632, 13956665236, 13574876544396, 31191658416342674, 169426507164530254380,
    2176592549084872196370724, 66158464020552857153017287240, 4759146677426447759184119036493676,
    810410082813497381147177065840601910384,
)
_SHORTEST_RULERS = (
    None, 1, 3, 6, 11, 17, 25, 34, 44, 55, 72, 85, 106, 127, 151, 177, 199, 216, 246, 283, 333, 356, 372, 425, 480,
    492, 553, 585,
)
# fmt: on

_COUNTS: dict[str, tuple[str, Sequence[int]]] = {
    "langford": ("A014552", [2 * count for count in _LANGFORD_UP_TO_REVERSAL]),
    "costas": ("A008404", _COSTAS),
    "all-interval": ("A006967", _ALL_INTERVAL),
    "latin-square": ("A002860", _LATIN_SQUARES),
    "magic-square": ("A006052", _MAGIC_SQUARES),
}

# By the hash of an instance's content, which solvers/loading/python.py takes.
_FEWEST_COLOURS = {
    "cb86d32f73d2a3fd": 11,  # huck
    "d9c0ed20c6f374dd": 10,  # jean
    "a8c4f724ae43a4ab": 8,  # miles250
    "73f1b6d071ae576b": 5,  # myciel4
    "89b546a9fc42dd6e": 5,  # queen5_5
}
_LEAST_MAKESPANS = {
    "ffdb80916ec631d7": 1234,  # abz5
    "36ec273f24a2e888": 943,  # abz6
    "8a1d7a470fb68f94": 55,  # ft06
    "2db7d99ea385d360": 930,  # ft10
    "51c64cf1c698aabd": 1165,  # ft20
    "48a6e91e9fe35660": 666,  # la01
    "56ac5091b6d13392": 655,  # la02
    "475526a215006ff3": 597,  # la03
    "df93227496cf0834": 590,  # la04
    "9149c2b30f424434": 593,  # la05
    "55cfdd6bbaeb4b7a": 926,  # la06
    "4fceb7ea7f1954d3": 890,  # la07
    "900aa678ce81fe52": 863,  # la08
    "8c68be9b1072f816": 951,  # la09
    "94e72313b9cca22e": 958,  # la10
    "0782c5ebb6be9d79": 1222,  # la11
    "65ce5dc35fc962dc": 1039,  # la12
    "58962fcd548edea0": 1150,  # la13
    "18e99aa906da19c4": 1292,  # la14
    "95d6636e560f51a8": 1207,  # la15
    "b0dfd7d772366355": 945,  # la16
    "024a6e0b4812b09d": 784,  # la17
    "e86ebbe1108baa61": 848,  # la18
    "10e2388ee1a608d9": 842,  # la19
    "ebbd9832558db06c": 902,  # la20
    "5563e7a385f65fd3": 1046,  # la21
    "26b7e62136886573": 927,  # la22
    "96b0b6c05ab96514": 1032,  # la23
    "3de01359b39b6a51": 935,  # la24
    "b250ba021b474049": 977,  # la25
    "b0c88b42de98d477": 1218,  # la26
    "47fd24a7c0099538": 1235,  # la27
    "79159607046a9ab5": 1216,  # la28
    "6c01e214a5fae64f": 1152,  # la29
    "e4838645fa91cc47": 1355,  # la30
    "f5f7e59ae197ff2a": 1784,  # la31
    "7be726d1f6866878": 1850,  # la32
    "52099f0a3fa73a10": 1719,  # la33
    "6c6d01a4b388166e": 1721,  # la34
    "d296925e15d351c8": 1888,  # la35
    "faccbd6a6ebefedc": 1268,  # la36
    "1acb72931c878c61": 1397,  # la37
    "0cdc650760c2dd5f": 1196,  # la38
    "7fed2181c839e0c8": 1233,  # la39
    "5416303840d2c9cf": 1222,  # la40
    "da1342622d1aba25": 1059,  # orb01
    "37dc176e01d4bfe6": 888,  # orb02
    "5a914dce8cc08b60": 1005,  # orb03
    "6ddc33cf9b6549dd": 1005,  # orb04
    "7ee3f2290454702c": 887,  # orb05
    "ed80341532b6c225": 1010,  # orb06
    "d84937b8cf931d68": 397,  # orb07
    "a73992f89e558ca4": 899,  # orb08
    "c0076c02a1429769": 934,  # orb09
    "bee8927de76454df": 944,  # orb10
}
_OPTIMA_BY_DATA = {"colouring": ("npbench", _FEWEST_COLOURS), "job-shop": ("JSPLIB", _LEAST_MAKESPANS)}


class Published(NamedTuple):
    """What is published about one instance, and where."""

    solutions: int | None = None
    objective: int | None = None
    source: str | None = None


def published_about(instance: Instance) -> Published:
    if instance.shipped:
        if optimum := _shipped_optimum(instance.shipped, instance.parameters):
            return Published(objective=optimum[0], source=optimum[1])
        count = _shipped_count(instance.shipped, instance.parameters)
    else:
        count = published_count(instance.problem)
    if count is None:
        return Published()
    return Published(solutions=count[0], source=count[1])


def published_count(problem: Problem) -> tuple[int, str] | None:
    """The count and the OEIS sequence that it is from."""
    if type(problem) is Queens and problem.plain:
        if not problem.distinct:
            return _entry(("A000170", _QUEENS), problem.n)
        return _entry(("A002562", _DISTINCT_QUEENS), problem.n - 1)
    if type(problem) is KnightsTour:
        return _tours(problem)
    if type(problem) is Sudoku and not any(problem.cells):
        return _EMPTY_SUDOKU.get((min(problem.box), max(problem.box)))
    return None


def _tours(problem: KnightsTour) -> tuple[int, str] | None:
    short, long = sorted((problem.rows, problem.columns))
    if problem.closed:  # every cycle passes through the start, so the start changes nothing
        if short == long and short in _SQUARE_CYCLES:
            return _SQUARE_CYCLES[short], "A001230"
        return _entry(_CYCLES.get(short), long - short)
    if problem.start:
        return None
    if short == long and short in _SQUARE_PATHS:
        return _SQUARE_PATHS[short], "A165134"
    undirected = _entry(_UNDIRECTED_PATHS.get(short), long - short)
    return undirected and (2 * undirected[0], undirected[1])


def _entry(sequence: tuple[str, tuple[int | None, ...]] | None, index: int) -> tuple[int, str] | None:
    if sequence is None or not 0 <= index < len(sequence[1]) or (count := sequence[1][index]) is None:
        return None
    return count, sequence[0]


def _shipped_count(model: Shipped, parameters: Mapping[str, Any]) -> tuple[int, str] | None:
    """The number of solutions, and its source."""
    if model.name in _COUNTS:
        return _term(*_COUNTS[model.name], parameters["n"])
    if model.name == "magic-sequence":
        return _term("A108551", _MAGIC_SEQUENCES, min(parameters["n"], len(_MAGIC_SEQUENCES)))
    if model.name == "grid-colouring" and parameters["colours"] == 3:
        return _term("A068253", [3 * count for count in _GRIDS_WITH_ONE_CELL_FIXED], parameters["n"])
    return None


def _shipped_optimum(model: Shipped, parameters: Mapping[str, Any]) -> tuple[int, str] | None:
    """The best objective, and its source."""
    if model.name == "golomb":
        return _term("A003022", _SHORTEST_RULERS, parameters["n"])
    if model.name in _OPTIMA_BY_DATA:
        source, optima = _OPTIMA_BY_DATA[model.name]
        if model.data in optima:
            return optima[model.data], source
    return None


def _term(source: str, terms: Sequence[int | None], n: int) -> tuple[int, str] | None:
    if n > len(terms) or (term := terms[n - 1]) is None:
        return None
    return term, source
