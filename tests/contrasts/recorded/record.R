# Invents trial.csv, and records R's contrasts for it in answers.json. Run it here, with
# `Rscript record.R`. It needs emmeans, rms, survey, sandwich, glmmTMB, brglm2, nnet and jsonlite.
suppressMessages({
  library(emmeans); library(rms); library(survey); library(sandwich); library(glmmTMB)
  library(survival); library(brglm2); library(MASS); library(nnet); library(splines)
})
options(warn = -1)
set.seed(18)
tight <- glm.control(1e-14, 100)
n <- 600
d <- data.frame(
  clinic = rep(1:60, each = 10), age = round(runif(n, 20, 80), 1), dose = round(rexp(n), 2),
  arm = sample(c("a", "b", "c"), n, TRUE), site = sample(c("east", "north", "west"), n, TRUE),
  smokes = rbinom(n, 1, 0.4), w = round(rlnorm(n, 5, 0.5), 1), shift = round(runif(n, -1, 1), 2),
  times = sample(1:3, n, TRUE)
)
d$stratum <- (d$clinic - 1) %/% 10
d$floor <- sample(1:9, 60, TRUE)[d$clinic]
score <- with(d, ((age - 45) / 25)^2 - 1.2 + 0.4 * dose + smokes * (0.3 + 0.8 * (arm == "b")) +
  rnorm(60, 0, 0.7)[clinic])
d$y <- rbinom(n, 1, plogis(score))
d$grade <- findInterval(score + rlogis(n), c(-0.7, 0.8))
write.csv(d, "trial.csv", row.names = FALSE, quote = FALSE)
d <- read.csv("trial.csv", stringsAsFactors = TRUE)
d$smokes <- factor(d$smokes)
d$g <- factor(d$grade)
quartiles <- lapply(d[c("age", "dose", "floor")], function(x) unname(quantile(x, 1:3 / 4)))
logit <- function(formula, data = d) do.call(glm, list(formula, binomial, data, control = tight))

# Each level against the first, or one value against another, with the cells changing fastest.
within <- function(fit, of, by, at = list(), ...) {
  at <- modifyList(quartiles[intersect(names(quartiles), by)], at)
  grid <- emmeans(fit, of, by = rev(by), at = at, ...)
  found <- summary(emmeans::contrast(grid, "trt.vs.ctrl"), infer = TRUE, adjust = "none")
  found <- found[order(found$contrast), ]
  high <- found[[grep("UCL|upper", names(found))]]
  list(value = found$estimate, se = found$SE, high = high, p = found$p.value)
}
both <- function(fit, ...) list(
  smokes = within(fit, "smokes", "arm", ...), arm = within(fit, "arm", "smokes", ...)
)
plain <- y ~ smokes * arm + dose
survey <- svydesign(~clinic, strata = ~stratum, weights = ~w, data = d)
by_survey <- svyglm(plain, survey, family = quasibinomial, control = tight)
fit <- logit(plain)
out <- list(within = list(
  plain = both(fit),
  probit = both(glm(plain, binomial("probit"), d, control = tight)),
  clustered = both(fit, vcov. = vcovCL(fit, d$clinic)),
  robust = both(fit, vcov. = sandwich(fit)),
  survey = both(by_survey, df = by_survey$df.residual, data = d),
  counts = both(glm(plain, binomial, d, weights = times, control = tight)),
  offset = both(logit(update(plain, ~ . + offset(shift)))),
  firth = both(glm(plain, binomial, d, method = "brglmFit", type = "MPL_Jeffreys", epsilon = 1e-12)),
  random = both(glmmTMB(update(plain, ~ . + (1 | clinic)), d, binomial), df = Inf),
  ordinal = both(polr(g ~ smokes * arm + dose, d, Hess = TRUE, control = list(reltol = 1e-14)))
))
crossed <- logit(y ~ age * arm + dose)
out$number_by_category <- list(
  age = within(crossed, "age", "arm", list(age = c(40, 50))), arm = within(crossed, "arm", "age")
)
crossed <- logit(y ~ age * dose)
out$number_by_number <- list(
  age = within(crossed, "age", "dose", list(age = 0:1)),
  dose = within(crossed, "dose", "age", list(dose = 0:1, age = c(30, 60)))
)
crossed <- logit(y ~ smokes * arm * dose)
out$three_way <- list(
  smokes = within(crossed, "smokes", c("arm", "dose")),
  arm = within(crossed, "arm", c("smokes", "dose")),
  dose = within(crossed, "dose", c("smokes", "arm"), list(dose = 0:1))
)
out$three_way_test <- anova(update(crossed, ~ . - smokes:arm:dose), crossed)$Deviance[2]
crossed <- logit(y ~ smokes * arm + smokes * dose)
out$two_interactions <- within(crossed, "smokes", "arm", list(dose = quartiles$dose[2]))
crossed <- logit(y ~ smokes * (age + I(age^2)))
out$square <- within(crossed, "smokes", "age")
crossed <- logit(y ~ smokes * ns(age, 3))
out$spline_by_category <- list(
  smokes = within(crossed, "smokes", "age"),
  age = within(crossed, "age", "smokes", list(age = quartiles$age[c(2, 1, 3)]))
)
for (cell in c("a_east", "c_west")) {
  rest <- d[paste(d$arm, d$site, sep = "_") != cell, ]
  holed <- glm(y ~ arm * site + dose, binomial, rest, epsilon = 1e-10) # any less hides the aliasing
  out$empty[[cell]] <- list(arm = within(holed, "arm", "site"), site = within(holed, "site", "arm"))
}

# By hand, for the models whose equations or missing terms emmeans lays out otherwise.
weighed <- function(fit, rows) {
  b <- setNames(c(t(coef(fit))), rownames(vcov(fit)))
  b[is.na(b)] <- 0
  weights <- t(sapply(rows, function(own) replace(0 * b, names(own), own)))
  list(value = c(weights %*% b), se = sqrt(diag(weights %*% vcov(fit) %*% t(weights))))
}
many <- multinom(g ~ smokes * arm + dose, d, reltol = 1e-14, maxit = 1000, trace = FALSE)
out$multinomial <- weighed(many, unlist(lapply(1:2, function(k) lapply(c("a", "b", "c"), function(arm) {
  terms <- paste0(k, ":smokes1", c("", if (arm != "a") paste0(":arm", arm)))
  setNames(rep(1, length(terms)), terms)
})), FALSE))
d$s <- as.numeric(d$smokes) - 1
sets <- clogit(y ~ s + s:floor + dose + strata(clinic), d)
out$matched <- weighed(sets, lapply(quartiles$floor, function(at) c(s = 1, "s:floor" = at)))

# rcs with the same knots spans the same curves as ns.
knots <- unname(quantile(d$age, 0:4 / 4))
curve <- function(fit, ...) {
  found <- rms::contrast(fit, list(age = c(30, 70), ...), list(age = 45, ...))
  tests <- anova(fit)
  list(value = unname(found$Contrast), se = unname(found$SE),
       overall = unname(tests[1, 1:2]), nonlinear = unname(tests[grep("Nonlinear", rownames(tests))[1], 1:2]))
}
spread <- datadist(d)
options(datadist = "spread")
alone <- lrm(y ~ rcs(age, knots) + dose, d, x = TRUE, y = TRUE, eps = 1e-7, tol = 1e-13)
out$spline <- list(
  knots = knots, plain = curve(alone),
  crossed = curve(lrm(y ~ rcs(age, knots) * arm + dose, d, eps = 1e-7, tol = 1e-13), arm = "b"),
  ordinal = curve(lrm(grade ~ rcs(age, knots) + dose, d, eps = 1e-7, tol = 1e-13))
)

# As marginaleffects::avg_comparisons: the delta method, with a numerical Jacobian.
risks <- function(b, covariance, chance, weights = rep(1, n)) {
  one <- function(name, to, from) {
    mean_at <- function(b, value) {
      d[[name]][] <- value
      weighted.mean(chance(b, d), weights)
    }
    figures <- function(b) {
      own <- c(mean_at(b, to), mean_at(b, from))
      c(own, own[1] - own[2], log(own[1] / own[2]))
    }
    slopes <- sapply(seq_along(b), function(k) {
      step <- replace(0 * b, k, 1e-6)
      (figures(b + step) - figures(b - step)) / 2e-6
    })
    list(value = figures(b), se = sqrt(diag(slopes %*% covariance %*% t(slopes))))
  }
  list(smokes = one("smokes", "1", "0"), `arm[c]` = one("arm", "c", "a"))
}
x_of <- function(rows) model.matrix(plain, rows)
binary <- function(cdf = plogis, offset = 0) function(b, rows) cdf(x_of(rows) %*% b + offset)
of_glm <- function(fit, ...) risks(coef(fit), vcov(fit), ...)
ordered <- polr(g ~ smokes * arm + dose, d, Hess = TRUE, control = list(reltol = 1e-14))
mixed <- glmmTMB(update(plain, ~ . + (1 | clinic)), d, binomial)
out$risks <- list(
  plain = of_glm(fit, binary()),
  probit = of_glm(glm(plain, binomial("probit"), d, control = tight), binary(pnorm)),
  clustered = risks(coef(fit), vcovCL(fit, d$clinic), binary()),
  survey = of_glm(by_survey, binary(), d$w),
  counts = of_glm(glm(plain, binomial, d, weights = times, control = tight), binary(), d$times),
  offset = of_glm(logit(update(plain, ~ . + offset(shift))), binary(offset = d$shift)),
  random = risks(fixef(mixed)$cond, vcov(mixed)$cond, binary()),
  ordinal = risks(c(coef(ordered), ordered$zeta), vcov(ordered), function(b, rows) {
    eta <- x_of(rows)[, -1] %*% head(b, -2)
    plogis(tail(b, 1) - eta) - plogis(tail(b, 2)[1] - eta)
  }),
  multinomial = risks(c(t(coef(many))), vcov(many), function(b, rows) {
    odds <- exp(x_of(rows) %*% matrix(b, ncol = 2))
    odds[, 1] / (1 + rowSums(odds))
  })
)
writeLines(jsonlite::toJSON(out, digits = I(10), auto_unbox = TRUE, na = "null"), "answers.json")
