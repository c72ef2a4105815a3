# Invents the three tables of this folder, and records R's answers for them in answers.json.
# Run it here: Rscript record.R. It needs glmmTMB, lme4, survival and jsonlite.
suppressMessages({ library(glmmTMB); library(lme4); library(survival); library(jsonlite) })
set.seed(17)

# Patients in clinics of uneven size, in no order.
clinic <- sample(40, 400, TRUE, runif(40, 0.2, 2))
clinics <- data.frame(
  clinic = sprintf("c%02d", clinic), dose = round(rnorm(400, 5, 2), 2),
  arm = sample(c("a", "b", "c"), 400, TRUE), urban = rbinom(40, 1, 0.5)[clinic],
  noise = round(rnorm(400), 2), shift = round(runif(400, -1, 1), 2), copies = sample(3, 400, TRUE)
)
clinics$y <- rbinom(400, 1, plogis(rnorm(40, 0, 1.1)[clinic] + with(
  clinics, -2.5 + 0.4 * dose + 0.8 * (arm == "b") + 0.5 * urban
)))

# Seeds that sprouted out of those sown, in four trays of each plot.
trays <- data.frame(plot = rep(1:15, each = 4), light = round(runif(60), 2), sown = sample(3:30, 60, TRUE))
trays$sprouted <- rbinom(60, trays$sown, plogis(-1 + 1.5 * trays$light + rnorm(15, 0, 0.7)[trays$plot]))

# Sets of 2 to 60 members, matched on age. Some have one case, some one control, some no case.
sizes <- c(sample(2:7, 60, TRUE), 25, 60)
set <- rep(seq_along(sizes), sizes)
n <- length(set)
sets <- data.frame(
  set = set, age = sample(30:70, 62, TRUE)[set], dose = round(rnorm(n, 5, 2), 2),
  arm = sample(c("a", "b", "c"), n, TRUE), noise = round(rnorm(n), 2),
  shift = round(runif(n, -1, 1), 2), copies = sample(3, n, TRUE)
)
sets$y <- rbinom(n, 1, plogis(rnorm(62)[set] + with(sets, -3 + 0.5 * dose + 0.8 * (arm == "b"))))
sets <- sets[sample(n), ]

for (name in c("clinics", "trays", "sets"))
  write.csv(get(name), paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
written_out <- function(table) table[rep(seq_len(nrow(table)), table$copies), ]

tight <- glmmTMBControl(optCtrl = list(rel.tol = 1e-13, iter.max = 500))
mixed <- function(formula, data = clinics, link = "logit")
  suppressWarnings(glmmTMB(formula, data, binomial(link), control = tight))
of_mixed <- function(m) list(
  estimate = as.list(fixef(m)$cond), se = unname(sqrt(diag(vcov(m)$cond))),
  sd = unname(attr(VarCorr(m)$cond[[1]], "stddev")), deviance = 2 * m$fit$objective
)
of_matched <- function(m) list(
  estimate = as.list(coef(m)), se = I(unname(sqrt(diag(vcov(m))))),
  deviance = -2 * m$loglik[2], null_deviance = -2 * m$loglik[1], aic = AIC(m), bic = BIC(m)
)
out <- list()

m <- mixed(y ~ dose + arm + urban + noise + (1 | clinic))
without <- function(name) 2 * (mixed(update(formula(m), paste("~ . -", name)))$fit$objective - m$fit$objective)
effects <- as.data.frame(ranef(m))
peer <- glmer(formula(m), clinics, binomial, glmerControl("bobyqa", tolPwrss = 1e-13))
bounds <- confint(peer, quiet = TRUE, devtol = 1e-5)
out$random <- c(of_mixed(m), list(
  aic = AIC(m), bic = BIC(m), null_deviance = 2 * mixed(y ~ 1 + (1 | clinic))$fit$objective,
  tests = sapply(c("dose", "arm", "urban", "noise"), without, simplify = FALSE),
  spread_chi2 = deviance(glm(y ~ dose + arm + urban + noise, binomial, clinics)) - 2 * m$fit$objective,
  sd_ci = unname(bounds[1, ]), profile = unname(bounds[-1, ]),
  effects = setNames(as.list(effects$condval), effects$grp), effect_se = effects$condsd,
  new_group = predict(m, head(clinics), re.form = NA, type = "response")
))
out$random_crude <- of_mixed(mixed(y ~ dose + (1 | clinic)))
out$random_probit <- of_mixed(mixed(y ~ dose + arm + (1 | clinic), link = "probit"))
out$random_offset <- of_mixed(mixed(y ~ dose + arm + offset(shift) + (1 | clinic)))
out$random_copies <- of_mixed(mixed(y ~ dose + arm + (1 | clinic), written_out(clinics)))
m <- mixed(cbind(sprouted, sown - sprouted) ~ light + (1 | plot), trays)
out$random_trials <- c(of_mixed(m), list(aic = AIC(m), bic = BIC(m)))

m <- clogit(y ~ dose + arm + noise + strata(set), sets, eps = 1e-12, toler.chol = 1e-13)
without <- function(name) 2 * (m$loglik[2] - update(m, paste("~ . -", name))$loglik[2])
pairs <- concordance(y ~ predict(m, type = "lp") + strata(set), sets)
out$matched <- c(of_matched(m), list(
  tests = sapply(c("dose", "arm", "noise"), without, simplify = FALSE), concordance = pairs$concordance
))
out$matched_crude <- of_matched(clogit(y ~ dose + strata(set), sets))
out$matched_offset <- of_matched(clogit(y ~ dose + arm + offset(shift) + strata(set), sets))
out$matched_copies <- of_matched(clogit(y ~ dose + arm + strata(set), written_out(sets)))
out$matched_interaction <- of_matched(clogit(y ~ dose + dose:age + strata(set), sets))

writeLines(toJSON(out, digits = I(10), auto_unbox = TRUE, pretty = 1), "answers.json")
